"""`causeway segment`."""

import sys
from pathlib import Path

from schemas.errors import UserError
from schemas.options import SegmentOptions
from schemas.textfiles import read_user_words, text_stream

CHUNK = 1 << 17


def segment(options: SegmentOptions) -> None:
    is_piped = options.file in (None, "-")
    if not is_piped and not Path(str(options.file)).is_file():
        raise UserError(f"{options.file} is not a file; check the path.")
    from extractors.segmentation import Segmenter

    user_words, lines = read_user_words(options.user_dict), 0
    with sys.stdin.buffer if is_piped else Path(str(options.file)).open("rb") as source:
        text, size = text_stream(source), 0 if source.isatty() else CHUNK
        segmenter = Segmenter(user_words)
        while chunk := text.read(size) + text.readline():
            chunk = (chunk if lines else chunk.removeprefix("\ufeff")).removesuffix("\n") + "\n"
            try:
                sys.stdout.buffer.write(segmenter.cut_lines(chunk.encode()))
            except UnicodeEncodeError as error:
                place = lines + chunk.count("\n", 0, error.start) + 1
                raise UserError(
                    f"Line {place} is not UTF-8, UTF-16, GB18030 or Big5 text; save the file again as UTF-8."
                ) from None
            sys.stdout.buffer.flush()
            lines += chunk.count("\n")
