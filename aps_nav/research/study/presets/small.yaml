# The same experiments on landmarks, sized for a CPU.
observations: landmarks
seeds: {follower: 3, seq2seq: 1, rcm: 1}
equal_updates: true
ratios: [0.2, 0.6]
submit: follower
training:
  sizes: {word: 64, view: 48, glance: 48, hidden: 128, dropout: 0.2, view_dropout: 0.1, aligners: 0, stride: 0}
  steps: {follower: 1000, speaker: 2500, sampler: 100, adversarial: 150, augmented: 300, fine_tune: 300, reinforce: 150}
  batch: 64
  ranking_batch: 40
  learning_rate: 3.0e-3
  fine_tune_learning_rate: 1.0e-3
  ranking_learning_rate: 4.0e-3
  reinforcement_learning_rate: 2.0e-4
  sampler_learning_rate: 4.0e-3
  student_forcing: 0.3  # with all of it, a navigator does not learn to stop in so few steps
  min_word_count: 3
  landmark_words: 192
  unmapped: 1
  mirrored: 0
  thinned: 0
  respaced: 0
  spoiled: false
pre_exploration: {learns: network, batch: 32, learning_rate: 3.0e-5}
pre_exploration_steps: {seq2seq: 15, follower: 40}
curve: [5, 15, 25, 40, 60]
