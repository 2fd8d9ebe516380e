"""What the routes ask of the site's process: functions of an `Edition`, which write nothing."""
