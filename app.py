"""Entry point for a checkout or a Space."""

from storyforge.cli.main import main

if __name__ == "__main__":
    main()
