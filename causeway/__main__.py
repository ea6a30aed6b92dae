"""`causeway`, and `python -m causeway`."""

from causeway.packages import reach_or_exit


def main() -> None:
    reach_or_exit()
    from flows.cli import script

    script()


if __name__ == "__main__":
    main()
