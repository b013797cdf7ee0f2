from craps_sql.cli.main import main

main()
