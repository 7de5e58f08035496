from otherwords.cli import main

main()
