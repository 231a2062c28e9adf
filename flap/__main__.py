from flap.cli.main import main

main()
