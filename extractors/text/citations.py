"""Pieces of the patterns that find, and mask, a citation of law."""

NUMERAL = r"[零〇一二三四五六七八九十百千\d]{1,8}"
STATUTE_ENDINGS = "法|法典|通则|总则|解释|规定|条例|意见|办法|批复|决定|细则|纪要"
