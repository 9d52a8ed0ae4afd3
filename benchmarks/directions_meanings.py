"""Makes the shipped table of word vectors: the encoder's own whole words, the lexicon's, and those of the corpora."""

import argparse
from collections import Counter
from pathlib import Path

from transformers import AutoTokenizer

from aps_nav.datasets.episodes import read_episodes
from aps_nav.datasets.stata import read_floors
from aps_nav.language.encoder import encode_texts
from aps_nav.language.extractor import SHIPPED
from aps_nav.language.lexicon import KINDS
from aps_nav.language.tokens import tokenize
from aps_nav.scene.word_vectors import ENCODER, write_meanings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="an R2R folder")
    parser.add_argument("--stata", type=Path, required=True)
    options = parser.parse_args()
    words = {word for word in AutoTokenizer.from_pretrained(ENCODER).get_vocab() if word.isascii() and len(word) > 2}
    episodes = read_episodes(options.data / "R2R_train.json")
    counts = Counter(word for episode in episodes for word in tokenize(episode.instruction))
    words.update(KINDS, (word for word, count in counts.items() if count > 1))
    for floor in read_floors(options.stata):
        texts = [direction.text for direction in floor.directions] + [tag.name for tag in floor.site.tags]
        words.update(word for text in texts for word in tokenize(text))
    write_meanings(encode_texts(ENCODER, sorted(word for word in words if word.isalpha() and word[1:])), SHIPPED)


if __name__ == "__main__":
    main()
