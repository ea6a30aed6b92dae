"""What every file made for a spreadsheet must mind."""

# A spreadsheet would run a cell that opens with one of these, in either width, as a formula.
FORMULA_OPENINGS = "-=+@＝＋－＠"
