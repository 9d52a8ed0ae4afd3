"""An untrained text encoder, so that no test needs the hub for one."""

from transformers import BertConfig, BertModel

from aps_nav.language.network import VOCABULARY_FILE
from aps_nav.language.parser import SHIPPED


def tiny_encoder(folder):
    config = BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=1, intermediate_size=128)
    BertModel(config).save_pretrained(folder)
    (folder / VOCABULARY_FILE).write_bytes((SHIPPED / VOCABULARY_FILE).read_bytes())
    return str(folder)
