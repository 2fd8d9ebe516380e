from placings.cli import main

main()
