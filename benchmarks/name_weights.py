"""Fit extractors/data/name-weights.npz, on the even-numbered documents of civil/ and criminal/, and on cail2018/.

    python -m benchmarks.name_weights

Every known name, and most masked ones (张某), are first replaced by made-up names. So the model learns where names stand
and what they look like, and no real person's name is a positive example. People who are not parties have no label, so
each round labels those that the last was sure of, and leaves out those that it doubted. The words of jieba's
dictionary (MIT licence) count against being names.
"""

import random
import re
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl
from numba import njit

from benchmarks.corpus import CORPUS
from extractors.people import kernels
from extractors.people.finding import WEIGHTS, character_classes, han_names, lists
from extractors.preparation import preparer
from extractors.readers import read_records
from extractors.text.characters import Literals, utf32
from extractors.text.cleaning import clean, fold
from extractors.text.spelling import normalise
from schemas.records import Record
from schemas.rules import Rules, TextSettings

WORD_PENALTY = 3.0
WHOLE_WORD = {2: 10, 3: 17}  # by a word's length, the feature that spells it
LEAST_WEIGHT = 0.15
SURE, DOUBTFUL = 1.0, -2.5  # log odds
MOST_DOCUMENTS = 3  # a string in more is a word or a place, unless it is known for a name
LEAST_LABELLED = 0.05  # of the documents that hold a string, for it to count as a name
# GB2312's first level.
EVERYDAY = (
    bytes(byte for lead in range(0xB0, 0xD7) for trail in range(0xA1, 0xFF) for byte in (lead, trail))
    .decode("gb2312")
    .replace("某", "")
)
PLAIN = re.compile("[\u4e00-\u9fff]{2,4}")
NO_NAME = re.compile("某|...(?:[司厂店院学社局站馆户诉])$")
# 张某, 张某某, 张某甲, 张某1 and 张××, but not 华某公司 or 金某小区.
MASKED = re.compile(
    rf"([{lists()['surnames'][:330]}](?:某{{1,2}}+[甲乙丙丁戊己庚]?+(?:[1-9](?![\d.年月日万元次人]))?+|[×Xx]{{2}}(?![×Xx\d]))(?![\u4e00-\u9fff]{{0,5}}(?:公司|小区|酒店|宾馆|超市|集团|银行)|[{lists()['body_endings']}]))"
)


NAME = f"[{lists()['surnames']}][\u4e00-\u9fff]{{1,2}}"
# Counsel and the bench, whose names recur from case to case and would otherwise be taken for words.
TITLED = re.compile(
    rf"(?:代理人|辩护人|代表人|审判长|审判员|陪审员|书记员|检察员|案外人|经营者)：?((?:{NAME}、)*{NAME}?)(?=均?[到出]庭|独任|适用|担任|[，。、）])"
)


def titled(text):
    return {
        name
        for listed in TITLED.findall(text)
        for name in listed.split("、")
        if not re.search("被告|原告|[和及与等均某]|[出到]庭", name)
    }


def documents():
    """Texts, each with the names known to be in it."""
    for row in pl.read_parquet(CORPUS / "civil/*.parquet").gather_every(2).iter_rows(named=True):
        parts = (row["CaseRecord"], row["JudgeAccusation"], (row["JudgeReason"] or "")[:300])
        yield "。".join(filter(None, parts)), {party["Name"] or "" for party in row["Parties"] or ()}
    understand = preparer(TextSettings()).understand
    for text in pl.read_parquet(CORPUS / "criminal/*.parquet")["qw"].gather_every(2):
        judgment = understand(Record("", text=text))
        yield (
            judgment.passage("procedure") + judgment.passage("narrative")[:6000],
            {party.name for party in judgment.parties},
        )
    for record in read_records([str(CORPUS / "cail2018")], Rules()):
        yield record.fact, set(record.defendants)


def split(text, names):
    """Names, known or masked, are the odd pieces."""
    for name in sorted(names, key=lambda name: (-len(name), name)):
        text = text.replace(name, "\0" + "\1".join(name) + "\0")
    return [piece.replace("\1", "") for piece in MASKED.sub("\0\\1\0", text).split("\0")]


class Examples:
    def __init__(self, known):
        self.chance = random.Random(0)
        self.surnames, self.given = [name[0] for name in known], [name[1:] for name in known]
        self.letters = sorted(set("".join(self.given)))
        self.rare = [*lists()["surnames"], *lists()["double_surnames"].split() * 4]

    def made_up(self):
        chance = self.chance
        if (draw := chance.random()) < 0.015:
            return "".join(chance.choices(lists()["transliteration"], k=chance.choice((2, 3, 3, 4, 4, 4))))
        if draw < 0.03:  # a surname that no list has, or both parents'
            return (
                chance.choice(chance.choice((self.given, self.surnames)))[0]
                + chance.choice(self.surnames)[: chance.randrange(2)]
                + chance.choice(self.given)
            )
        surname = chance.choice(self.rare if chance.random() < 0.04 else self.surnames)
        one, other = chance.choices(self.given, k=2)
        if draw > 0.85:  # parents choose any character
            letters = chance.choice((self.letters, self.letters, EVERYDAY))
            return surname + "".join(
                chance.choice((letter, chance.choice(letters), chance.choice(letters))) for letter in one
            )
        if len(one) == 2 and chance.random() < 0.4:
            return surname + one[0] + other[-1]
        return surname + one

    def of(self, text, names, doubted):
        """The text with made-up names, and at each name's start its length, or minus that if it is in doubt."""
        pieces, new = split(text, names | doubted), {}
        marks, position = [], 0
        for i, piece in enumerate(pieces):
            if i % 2 and piece in doubted:
                marks.append((position, -len(piece)))
            elif i % 2 and piece not in new and piece not in names and self.chance.random() < 0.01:
                pieces[i] = f"“{self.made_up()}”"  # an alias
                marks.append((position + 1, len(pieces[i]) - 2))
            elif i % 2:
                is_left_masked = piece not in names and self.chance.random() < 0.25
                pieces[i] = new.setdefault(piece, piece if is_left_masked else self.made_up())
                marks += [(position, len(pieces[i]))] if pieces[i] != piece else []
            position += len(pieces[i])
        padded = kernels.padded(np.frombuffer(utf32("".join(pieces)), np.uint32))
        labels = np.zeros(len(padded), np.int8)
        for start, length in marks:
            labels[start + kernels.MARGIN] = length
        return padded, labels


@njit
def descend(text, labels, classes, weights, squares):
    """One pass of AdaGrad on the logistic loss."""
    for start in range(kernels.MARGIN, len(text) - kernels.MARGIN):
        longest = kernels.longest_at(text, classes, start)
        if labels[start] < 0 or longest < 2:
            continue
        opening = kernels.opening_slots(text, start)
        for length in range(2, longest + 1):
            slots = opening + kernels.closing_slots(text, classes, start, length)
            total = 0.0
            for slot in slots:
                total += weights[slot]
            error = 1 / (1 + np.exp(-total)) - (labels[start] == length)
            if abs(error) > 3e-4:
                for slot in slots:
                    squares[slot] += error * error
                    weights[slot] -= 0.25 * error / np.sqrt(squares[slot])


def survivors(weights, squares):
    """For each place in the table, which of the features that share it stays: the one that has mattered most."""
    worth = np.where(np.abs(weights) >= LEAST_WEIGHT, np.abs(weights) * np.sqrt(squares), 0)
    rivals = worth.reshape(-1, 1 << kernels.CHECK_BITS)
    slots = np.arange(len(rivals)) << kernels.CHECK_BITS | rivals.argmax(1)
    return slots[worth[slots] > 0]


def fit(examples, texts, known, doubted, prior, passes):
    """The last of several passes moves only the weights that the table has room for."""
    weights, squares = prior.copy(), np.ones(len(prior), np.float32)
    order, slots = list(range(len(texts))), None
    for number in range(passes):
        if number and number == passes - 1:
            slots, is_dropped = survivors(weights, squares), np.ones(len(weights), bool)
            is_dropped[slots] = False
            weights[is_dropped], squares[is_dropped] = 0, np.inf
        examples.chance.shuffle(order)
        for i in order:
            descend(*examples.of(texts[i], known[i], doubted[i]), character_classes(), weights, squares)
    slots = survivors(weights, squares) if slots is None else slots
    table, checks = np.zeros(len(weights) >> kernels.CHECK_BITS, np.int16), slots % (1 << kernels.CHECK_BITS)
    table[slots >> kernels.CHECK_BITS] = (weights[slots] / kernels.SCALE).round().astype(
        np.int64
    ) << kernels.CHECK_BITS | checks
    return table


def dictionary_prior(names):
    """Goods and places (纤维素, 石板滩) stand where names do, and most are too rare to be learned from judgments."""
    weights = np.zeros(1 << kernels.BITS, np.float32)
    for line in (Path(find_spec("jieba").origin).parent / "dict.txt").read_text("utf-8").splitlines():
        word, frequency, kind = line.split()
        if len(word) not in WHOLE_WORD or word in names or kind.startswith("nr"):
            continue
        is_like_a_name = word[0] in lists()["surnames"][:30] and word[-1] not in lists()["body_endings"]
        least = 50 if is_like_a_name else 0 if word[0] in lists()["surnames"] else 20
        if int(frequency) >= least:
            text = kernels.padded(np.frombuffer(utf32(word), np.uint32))
            slots = kernels.opening_slots(text, kernels.MARGIN)
            slots += kernels.closing_slots(text, character_classes(), kernels.MARGIN, len(word))
            weights[slots[WHOLE_WORD[len(word)]]] = -WORD_PENALTY
    return weights


def unlabelled(found, known):
    return {name for name in found if not any(name in other or other in name for other in known)}


def mostly_names(texts, known):
    """Names as common as 张伟, which stand unlabelled in many documents and must not be learned as words."""
    labelled = Counter(name for own in known for name in own)
    names = sorted(labelled)
    finder = Literals(names)
    holding = Counter(names[index] for text in texts for index in {index for index, _, _ in finder.find(text)})
    common = {name for name in names if labelled[name] >= LEAST_LABELLED * holding[name]}
    return [{names[index] for index, _, _ in finder.find(text)} & common for text in texts]


def main():
    written, parties = zip(*documents(), strict=True)
    texts = [normalise(fold(clean(text))) for text in written]
    parties = [{name for name in own if PLAIN.fullmatch(name) and not NO_NAME.search(name)} for own in parties]
    examples = Examples(
        sorted({name for own in parties for name in own if len(name) < 4 and name[0] in lists()["surnames"]})
    )
    labelled = [own | titled(text) for text, own in zip(texts, parties, strict=True)]
    common = [unlabelled(*pair) for pair in zip(mostly_names(texts, labelled), labelled, strict=True)]
    prior = dictionary_prior(set().union(*labelled))
    weights = fit(examples, texts, labelled, common, prior, 1)
    for passes in (1, 4):
        maybe = [unlabelled(han_names(text, weights, DOUBTFUL), own) for text, own in zip(texts, labelled, strict=True)]
        spread = Counter(name for own in maybe for name in own)
        known, doubted = [], []
        for text, own, possible, usual in zip(texts, labelled, maybe, common, strict=True):
            sure = possible.intersection(han_names(text, weights, SURE))
            rare = {name for name in possible if spread[name] <= MOST_DOCUMENTS}
            known.append(own | (sure & (rare | usual)))
            doubted.append(unlabelled(rare | usual | sure, known[-1]))
        print(f"{sum(map(len, known)):,} names known, {sum(map(len, doubted)):,} in doubt", flush=True)
        weights = fit(examples, texts, known, doubted, prior, passes)
    np.savez_compressed(WEIGHTS, weights=weights)


if __name__ == "__main__":
    main()
