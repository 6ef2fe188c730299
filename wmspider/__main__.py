from wmspider.cli import main

main()
