from streamlearn.cli.main import main

main()
