from storyforge.cli.main import main

main()
