# Speaker-Follower on sentence embeddings of the captions, trained until it overfits, as the paper's does.
observations: captions
seeds: {follower: 2}
equal_updates: true
ratios: []
submit: follower
training:
  sizes: {word: 64, view: 48, glance: 48, hidden: 128, dropout: 0.2, view_dropout: 0.1, aligners: 0, stride: 0}
  steps: {follower: 2500, speaker: 3000, sampler: 100, adversarial: 500, augmented: 800, fine_tune: 500, reinforce: 150}
  batch: 64
  ranking_batch: 40
  optimizer: muon_cosine
  learning_rate: 4.0e-3
  fine_tune_learning_rate: 1.0e-3
  ranking_learning_rate: 6.0e-3
  reinforcement_learning_rate: 2.0e-4
  sampler_learning_rate: 2.0e-3
  speaker_temperature: 0.5
  student_forcing: 0.3
  min_word_count: 3
  unmapped: 1
  mirrored: 0
  thinned: 0
  respaced: 0
  spoiled: false
pre_exploration: {learns: network, batch: 48, learning_rate: 1.0e-5, speaker_temperature: 0.5}  # the rate is the paper's
pre_exploration_steps: {follower: 100}
curve: [15, 40, 70, 100]
