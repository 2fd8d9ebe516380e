"""The simulator: a local server, and the page that talks to it.

`server.py` listens, `app.py` has the routes, `questions.py` their answers, `limits.py` what they
refuse, and `form.py` the page. The page only draws: every game is played by the library, and
nothing is loaded from the internet. No request can name a file.

A refusal has a 4xx status and the body `{"error": "..."}`. If one setting is at fault, the message
begins with its name, and the body has that name as `setting`.
"""
