"""Table 2 of Fu et al., 2020."""

# For each navigator, row and split: NE, OSR, SR and SPL.
TABLE_2 = {
    ("seq2seq", "none", "val_seen"): (6.0, 51.7, 39.4, 33.8),
    ("seq2seq", "random", "val_seen"): (5.3, 58.1, 43.7, 37.2),
    ("seq2seq", "aps", "val_seen"): (5.0, 60.8, 48.2, 40.1),
    ("seq2seq", "none", "val_unseen"): (7.8, 27.7, 22.1, 19.1),
    ("seq2seq", "random", "val_unseen"): (7.7, 28.9, 22.6, 19.9),
    ("seq2seq", "aps", "val_unseen"): (7.1, 32.7, 24.2, 20.4),
    ("seq2seq", "pre-exploration", "val_unseen"): (6.6, 37.8, 27.0, 24.6),
    ("follower", "none", "val_seen"): (5.0, 61.6, 51.7, 44.4),
    ("follower", "random", "val_seen"): (3.7, 74.2, 66.4, 59.8),
    ("follower", "aps", "val_seen"): (3.3, 74.9, 68.2, 62.5),
    ("follower", "none", "val_unseen"): (6.9, 40.7, 29.9, 21.0),
    ("follower", "random", "val_unseen"): (6.6, 46.6, 36.1, 28.8),
    ("follower", "aps", "val_unseen"): (6.1, 46.7, 38.8, 32.1),
    ("follower", "pre-exploration", "val_unseen"): (5.2, 49.1, 42.0, 35.7),
    ("rcm", "none", "val_seen"): (5.7, 53.8, 47.0, 44.3),
    ("rcm", "random", "val_seen"): (4.1, 66.9, 61.9, 58.6),
    ("rcm", "aps", "val_seen"): (3.9, 69.3, 63.2, 59.5),
    ("rcm", "none", "val_unseen"): (6.8, 43.0, 35.0, 31.4),
    ("rcm", "random", "val_unseen"): (5.7, 52.4, 45.6, 41.8),
    ("rcm", "aps", "val_unseen"): (5.4, 56.6, 47.7, 42.8),
    ("rcm", "pre-exploration", "val_unseen"): (5.3, 56.2, 48.0, 42.8),
}
