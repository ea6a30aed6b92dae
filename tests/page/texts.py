"""What the tests of the page type in, and look for."""

import re

from tests import fiction
from tests.judgments import LOAN

AWKWARD = '=1+1 <img src=x onerror="document.title=1">'
GUARANTEE = LOAN + "担保人承担连带保证责任，现辩称已过保证期间。"
DIVORCE = next(record["text"] for record in fiction.civil(6, seed=8) if record["cause"] == "离婚纠纷")
LATIN = re.compile("[A-Za-z]+")
PROOF = "pro_claimant:有借贷证明"
