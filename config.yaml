# Every setting, with its default. Change them here, in a file of your own (--configfile FILE), or on
# the command line after any targets:
#
#   snakemake --cores 2 --config videos=my_clips fps=5 'training={epochs: 20}'
#
# Relative paths start from the working directory, which --directory changes.

# A video, or a folder that is searched with its sub-folders. null: simulated plays.
videos: null
# Timed sentences in ActivityNet's JSON: one file, or {train: FILE, validation: FILE, test: FILE}.
annotations: null
# The folder of a trained model to caption with. null: train one on the annotations.
checkpoint: null

stack: light # The set of backends. light runs on a CPU.
fps: 10 # Samples a second. A model only works at the rate that it was trained at.
model: narrator # Yu et al., CVPR 2018.
recipe: compact # compact: small, for CPUs and few clips. paper: the paper's sizes and schedule.
seed: 0 # For splits, initial weights, the order of batches and bootstrap intervals.

# Changing these three redoes nothing that is already made.
device: auto # auto (CUDA if there is a GPU), cpu, cuda, cuda:N or mps.
precision: auto # auto: 16 bits where the hardware has them and they agree with fp32. Or fp32.
threads: 1 # For each job. One is best, unless there are fewer videos than cores.

# Each `size` is the longer side of the picture that the stage sees, in pixels.
decode:
  cut_threshold: 0.08 # The mean change of colour, from 0 to 1, from which a jump is a camera cut.

segment:
  # backend: court # Our own head on a frozen ResNet-18.
  # weights: null # A head from `courtside train-detector`. null: the shipped one.
  # size: 960 # Raise it where players are under a sixth of the picture's height.
  # threshold: 0.3 # The least score of a person or a rim.

flow:
  # backend: dis # OpenCV's dense inverse search.
  # model: medium # ultrafast, fast or medium.
  # size: 640
  # camera: affine # affine: a robust fit of pan and zoom. mean: the paper's Eq. 5.

track:
  player_gap: 0.6 # Seconds for which a hidden player keeps their track.
  ball_gap: 1.2 # The longest gap in the ball's path that is filled, in seconds.

pose:
  # backend: blazepose
  # weights: null # A pose_landmark_*.tflite from MediaPipe. null: the full one, downloaded.
  # margin: 1.3 # The side of the crop, over the longer side of the player's box.

descriptors:
  min_confidence: 0.2 # A joint below this counts as not detected.

regions:
  size: 512

clips:
  encoder: resnet18 # Or any timm image model by name, or c3d or p3d.
  weights: null # A checkpoint for the encoder. c3d and p3d need one. null: timm's own, downloaded.
  size: 256 # For resnet18. Other encoders see the size that they were trained at.
  # length: 0.4 # Seconds in each clip. With c3d and p3d: 16 samples.
  # stride: 0.2 # Seconds from one clip to the next. With c3d and p3d: 8 samples.

# Shares of the videos, used for any split that the annotations do not state. Games stay together.
splits:
  validation: 0.15
  test: 0.2
  seed: null # Set it to keep the same splits while `seed` varies. null: `seed`.

# `recipe` sets the next two sections, and a line that you uncomment wins over it. Each line shows
# the value in `compact`, and then the value in `paper`.
narrator:
  # skeletons: 3           # 10. How many players, nearest to the ball first, the action branch reads.
  # action_mlp: [128, 64]  # [2048, 1024, 512]. The layers of the action branch.
  # branch_size: 48        # 1024. The LSTMs of the action and relation branches.
  # encoder_size: 48       # 512. Each direction of the two-layer BiLSTM.
  # decoder_size: 96       # 1024. The sentence and paragraph LSTMs.
  # word_size: 48          # 512. Word embeddings.
  # dropout: 0.2           # 0.
  # init_std: null         # 0.01. The deviation of initial weights. null: torch's own.
  # relative_inputs: true  # false. Give joints relative to the body and to the ball.
  # shortcuts: true  # false. Paths round the LSTMs, so that few clips are enough to learn from.
  # proposal_inputs: clips+encoder  # clips. What event proposals are made from.
  # clip_size: 8           # 500. The width that clip features are reduced to.
  # proposal_size: 64      # 256. The LSTM of the proposal network.
  # proposal_window: null  # null. In seconds. null: 1.5 times the 90th percentile of event lengths.
  # anchors: 8             # 64. Proposals from each window.

training:
  # epochs: 60             # 300. The epoch with the lowest validation loss is kept.
  # batch_size: 4          # 1. Videos in each step.
  # learning_rate: 0.003   # 0.001.
  # schedule: cosine       # constant. How the learning rate changes over the epochs.
  # weight_decay: 0.01     # 0.
  # gradient_clip: 2.0     # null. The largest norm of a step's gradient.
  # augment: true          # false. Mirror, zoom and shift the skeletons at random.
  # min_word_count: 1      # 1. Rarer words are never said.

captions:
  beam: 3 # The width of the beam search. 1 is greedy decoding.
  max_words: 30
  threshold: null # The least confidence of an event. null: as chosen on the validation videos.
  needs_ball: true # Say nothing about a stretch in which the ball is never seen.

evaluate:
  protocol: 2019 # ActivityNet's dense captioning scorer of 2017, 2018 or 2019.
  bootstrap: 0 # Resamples for an interval beside each score. 0: none.
  verbs: null # A file of verbs for FCE. null: the shipped list.

overlay:
  size: 960

simulation:
  clips: 16 # How many plays to simulate when there are no videos.
  seed: 0
