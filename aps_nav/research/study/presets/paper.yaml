# Section 4.1 of Fu et al., 2020. A value that the paper does not give is marked.
observations: features
seeds: {seq2seq: 1, follower: 1, rcm: 1}
equal_updates: false
ratios: [0.2, 0.4, 0.6, 0.8]
submit: rcm
training:
  sizes: {word: 300, hidden: 512, action: 128, dropout: 0.5, aligners: 0, stride: 0,
          view: 256, glance: 128, view_dropout: 0.5, spoken: 1000}  # this line: not given
  steps: {sampler: 0, adversarial: 170, augmented: 50000, fine_tune: 20000,  # 170 batches are 17,000 paths
          follower: 20000, speaker: 20000, reinforce: 5000}  # this line: not given
  batch: 100
  ranking_batch: 100
  optimizer: adam
  weight_decay: 5.0e-4
  learning_rate: 1.0e-4
  fine_tune_learning_rate: 1.0e-4
  ranking_learning_rate: 1.0e-4
  reinforcement_learning_rate: 1.0e-5
  sampler_learning_rate: 3.0e-5
  student_forcing: 1
  min_word_count: 5  # not given
  # The paper has none of these.
  unmapped: 1
  mirrored: 0
  thinned: 0
  respaced: 0
  spoiled: false
pre_exploration: {learns: network, batch: 100, learning_rate: 1.0e-5, weight_decay: 5.0e-4}
pre_exploration_steps: {seq2seq: 15, follower: 40}
curve: [5, 10, 15, 20, 30, 40, 50, 60]
