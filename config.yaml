# Every setting, with its default. Change them here, in a file of your own (--configfile FILE), or on
# the command line after any targets:
#
#   snakemake --cores 2 --config videos=my_clips fps=5 'training={epochs: 20}'
#
# Relative paths start from the working directory, which Snakemake's --directory changes.

# A video, or a folder that is searched with its sub-folders. null: simulated plays.
videos: null
# Features that you already have, in place of videos, for dense, pdvc or a baseline. An HDF5 or .pth file, a folder of
# .npy or .npz files, a pattern such as "feats/{id}_rgb.npy", a list of those to join, or {train: FILE, test: FILE}.
features: null
# Sentences, as CSV, xlsx, SRT, WebVTT or JSON: one file, a folder of subtitles, or {train: FILE,
# validation: FILE, test: FILE}. A list of files under one split gives several references for the same videos.
annotations: null
instant: 2 # An annotation with only one time lasts so many seconds around it.
# Each video's categories, as the dense captioner's attributes. null: the most frequent content words.
categories: null
# The folder of a trained model to caption with, or "shipped". null: train one on the annotations, or use
# the shipped narrator if there are none and `model` names no other.
checkpoint: null
# Your changes to the plays, in the columns of an export. `courtside review` edits it; no run does.
corrections: null # null: corrections.csv beside results/.

stack: light # Sets the three backends below. light runs on a CPU; full is ultralytics, ptlflow and mmpose.
preset: fast # Or thorough: larger pictures, finer flow and every pose measured.
start: 0 # Use only this stretch of each video, in seconds or as "1:05:00". Captions keep the video's times.
end: null
fps: 10 # Samples a second. A model needs the rate that it was trained at; the shipped one, 10 or more.
# What is trained. narrator: Yu et al. dense: Li et al. Both are of CVPR 2018. pdvc: Wang et al., ICCV 2021.
# geometry: the shipped narrator, fine-tuned. Or a baseline: lstm-yt, s2vt, ta, h-rnn, dce, tag, turn or daps.
# Or your own, as my_module:MyModel. null: the checkpoint's own, or else narrator.
model: null
recipe: compact # compact: small, for CPUs and few clips. paper: the paper's sizes and schedule.
seed: 0 # For splits, initial weights, the order of batches and bootstrap intervals.

# Changing these four redoes nothing that is already made.
device: auto # auto (CUDA if there is a GPU), cpu, cuda, cuda:N or mps. On a cluster, cuda asks for GPUs.
precision: auto # auto: 8 or 16 bits, where they agree with fp32. half: 16 bits at the least. Or fp32.
threads: null # For each job. null: the videos share the cores; 2 on a cluster, and 1 for training.
warm: true # Keep models loaded from one job to the next. false: a new process for each job.

# Each `size` is the longer side of the picture that the stage sees, in pixels. A line that you uncomment
# wins over `stack` and `preset`.
decode:
  cut_threshold: 0.08 # The mean change of colour, from 0 to 1, from which a jump is a camera cut. Dark pictures need less.
  crop_bars: true # Leave out black bars. Positions, and the report's copy, are then of the picture between them.

breaks:
  # skip: true # Seek nothing in adverts, the studio and other camera shots that are far from any view of the court. thorough: false.

segment:
  # backend: court # Our own detector. Or ultralytics.
  # weights: null # From `courtside train-detector`, or YOLO's .pt. null: the shipped one, or YOLO11n-seg.
  # pruned: true # court: of the two shipped detectors, the thinner and quicker one. thorough: false.
  # size: 960
  # people_size: 576 # court: the size for all but the ball. thorough: 960. Distant players get at least 1440 and 1280.
  # interval: 0.3 # court: seconds between looks for people, who are interpolated in between. thorough: 0.
  # threshold: null # The least score of a person. null: 0.4 for court, 0.3 for ultralytics.
  # classes: null # ultralytics: each class name's role (player, referee, ball, rim). null: the usual names.
  # drop_spectators: true # ultralytics: keep only the people who stand on the floor.
  # batch_size: 8 # Pictures at once on a GPU, here and below. A CPU takes one.

flow:
  # backend: dis # OpenCV's dense inverse search. Or ptlflow.
  # model: null # dis: lean, ultrafast, fast or medium. ptlflow: any of its names. null: lean (thorough: medium), or raft_small.
  # weights: null # ptlflow: a checkpoint. null: the published one, downloaded.
  # pretrained: things # ptlflow: the data that the published checkpoint was trained on.
  # batch_size: 4
  # size: 640
  # camera: affine # affine: a robust fit of pan and zoom. mean: the paper's Eq. 5.

rims:
  weights: null # From `courtside train-rims`. null: the shipped rim finder.
  size: 960 # Raise it where the ring is under a hundredth of the picture's width. Distant players get at least 1440.
  interval: 0.5 # Seconds between the samples in which rims are sought after a cut. Later it is twice that, and 3 while the camera is still.

calibration:
  weights: null # From `courtside train-lines`. null: the shipped line finder.
  interval: 0.5 # The same for the court's lines, but it is not doubled.
  points: null # For a fixed camera: four or more [x, y, along, across], in fractions of the picture and court metres.

track:
  rim: null # For a fixed camera: [x, y] or [x, y, width] of the ring, in fractions of the picture from its top left.
  player_gap: 0.6 # Seconds for which a hidden player keeps their track.
  ball_gap: 1.2 # The longest gap in the ball's path that is filled, in seconds.

hoop:
  weights: null # From `courtside train-hoop`. null: the shipped hoop judge.

numbers:
  weights: null # From `courtside train-numbers`. null: the shipped number reader.

pose:
  # backend: blazepose # Or mmpose.
  # weights: null # A pose_landmark_*.tflite from MediaPipe, or mmpose's .pth. null: downloaded.
  # margin: 1.3 # blazepose: the side of the crop, over the longer side of the player's box.
  # model: rtmpose-s # mmpose: rtmpose-t, -s, -m or -l, or the name of one of its top-down configs.
  # config: null # mmpose: a config file of your own, with `weights`.
  # interval: 1.0 # Seconds between the samples in which all players are measured. thorough and full: 0.
  # near_ball: 2 # So many, if within reach of the ball, are measured in every sample. The others' joints are interpolated.
  # batch_size: 8

descriptors:
  min_confidence: 0.2 # A joint below this counts as not detected.

regions:
  # size: 256 # thorough: 512.

clips:
  encoder: resnet18 # Or any timm image model by name, or c3d or p3d.
  weights: null # A checkpoint for the encoder. c3d and p3d need one. null: timm's own, downloaded.
  size: 256 # For resnet18. Other encoders see the size that they were trained at.
  # length: 0.4 # Seconds in each clip. With c3d and p3d: 16 samples.
  # stride: 0.2 # Seconds from one clip to the next. With c3d and p3d: 8 samples.

imported:
  rate: null # Rows a second in `features`, or one rate for each pattern. null: spread evenly over the video.
  key: null # The array to read where a group or an .npz file holds several.

# Shares of the videos, used for any split that the annotations do not state. Games stay together.
splits:
  validation: 0.15
  test: 0.2
  seed: null # Set it to keep the same splits while `seed` varies. null: `seed`.
  choose_on_test: false # With no validation split of its own, choose the checkpoint on the test split.

# `recipe` sets the next seven sections, and a line that you uncomment wins over it. Each line shows
# the value in `compact`, and then the value in `paper`.
narrator:
  # branches: both         # both. Or only one of them: action or relation.
  # flow: true             # true. false: the action branch gets no joint's motion.
  # team_flag: true        # true. false: it is not told the teams.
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

geometry:
  # pretrained: true       # false. Go on from the shipped weights, which fix the next three.
  # cues: [rim, bodies, possession]  # []. What it reads besides boxes and the ball's path. Or hands.
  # skeletons: 0           # 1. How many players' joints it reads, nearest to the ball first.
  # size: 96               # 96. The width of the layers over time.
  # dropout: 0.05          # 0.05.

dense:
  # variant: DVC           # DVC. DVC-D-A has no self-critical training, and DVC-D no attributes either.
  # pca: 256               # 500. The width that wider features are reduced to.
  # length: 128            # 1024. Steps that every video is resampled to: a multiple of 2 ** (layers + 1).
  # layers: 6              # 9. Anchor layers. The shortest anchors span four steps.
  # base_size: 96          # 1024. Filters of the second base layer.
  # anchor_size: 96        # 512. Filters of the first base layer and of each anchor layer.
  # kernel: 4              # 3. Of the layers that halve. With 4, a cell sees both its ends alike.
  # ratios: [1, 1.25, 1.5]  # [1, 1.25, 1.5]. Widths of anchors, in cells.
  # shifts: 6              # 1. Places for anchors in each cell.
  # cues: 8                # null. Proposals read so many mixtures of the features, their change and the time. null: all features.
  # changes: true          # false. Without cues, also give proposals how much the features change at each step.
  # coverage: true         # false. Learn each anchor's share of the events, and rank by the recall that it adds.
  # attributes: 200        # 200. How many words are attributes, when there are no `categories`.
  # word_size: 96          # 1024. The sentence LSTM's input.
  # decoder_size: 128      # 1024. Its state.
  # event_at_every_word: true  # false. Give it the event at every step, and not only at the second.
  # shortcut: true         # false. Each word also depends on the event directly.
  # consensus: true        # false. Keep training sentences, to choose among `captions.candidates`.
  # dropout: 0.25          # 0.
  # feature_dropout: 0.5   # 0. Of an event's features.

pdvc:
  # pca: 256               # 500. As for the dense captioner.
  # length: 64             # 100. Steps that every video is resampled to.
  # cues: 8                # null. As for the dense captioner.
  # levels: 4              # 4. Each is half as long as the one before.
  # size: 48               # 512. The transformer's width: a multiple of 2 * heads.
  # feedforward_size: 96   # 512.
  # heads: 2               # 8.
  # points: 4              # 4. What each head samples on each level.
  # encoder_layers: 1      # 2.
  # decoder_layers: 2      # 2.
  # queries: 100           # 10. The most events that it can find.
  # max_events: 20         # 10. The most that the counter can count.
  # transformer_dropout: 0  # 0.1.
  # transformer_rate: 0.3  # 1. Its share of the learning rate. The captioning head has all of it.
  # boundaries: true       # false. Confidence also reads the frames at a segment's start, middle and end.
  # coverage: true         # false. As for the dense captioner. false: focal loss, and the counter cuts the list.
  # head: pooled           # attention. Deformable soft attention; light: the query alone; pooled: also its mean features.
  # word_size: 96          # 512.
  # decoder_size: 128      # 512.
  # dropout: 0.25          # 0.5. Of the captioning head.
  # caption_every_layer: false  # true. Every decoder layer has the caption loss, and not only the last.
  # caption_confidence: 0  # 1. Mu: what a sentence's likelihood counts in the ranking, without coverage.
  # consensus: true        # false. As for the dense captioner.

# The baselines, and your own model. Each is trained beside a partner that does the other half.
baseline:
  # proposals: daps        # daps. A captioner's partner: daps, turn, tag or null.
  # sentences: lstm-yt     # lstm-yt. A proposer's partner: any of the five captioners, or null.
  # pca: 256               # 500. As for the dense captioner.
  # length: 128            # 1024. Steps that every video is resampled to.
  # frames: 8              # 26. Equal parts of an event, for all captioners but lstm-yt.
  # word_size: 96          # 1024.
  # decoder_size: 128      # 1024.
  # proposal_size: 96      # 512. The hidden layer of a proposer.
  # dropout: 0.3           # 0.
  # cues: 8                # null. As for the dense captioner. Your own proposer gets features.
  # coverage: true         # false. The same.
  # turn_scales: [1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32]  # [1, 2, 4, 8, 16, 32]. In 32nds of the video.
  # turn_context: 1        # 4. How many of those TURN reads on each side.
  # consensus: true        # false. As for the dense captioner.
  # options: {}            # {}. Anything that your own model reads.

# The dense captioner's second and third phases. `training` sets the first, and the rest of these two.
phases:
  # proposal_rate: 0.3     # 1. The proposals' share of the learning rate, in all three phases.
  # self_critical_epochs: 1  # null. null: a quarter of training.epochs, rounded up. 0 skips it.
  # joint_epochs: 1        # null. The same.
  # learning_rate: 0.0003  # 0.00001.
  # described: 1           # null. Positive proposals of each event that get a sentence. null: all.
  # relative_coordinates: true  # false. Measure Eq. 5 in tenths of the event, not in whole videos.
  # coordinate_weight: 0.5  # 0.5. Alpha in Eq. 4.
  # descriptiveness_weight: 10  # 10. Beta in Eq. 4.
  # sentence_weight: 1     # 20. Lambda 2 in Eq. 9.
  # fluent_only: true      # false. No reward for a sentence that repeats two words or ends as in "with a".
  # cross_entropy_weight: 0.5  # 0. Kept beside the reward, so that sentences stay sentences.

# These are the narrator's values. In `compact`, dense, pdvc and the baselines have 10 epochs, batches of 16, a rate
# of 0.01 and a decay of 0.3. In `paper`, they have 20 epochs and a rate of 0.00001, but pdvc 30 and 0.00005. The
# geometry narrator's differ in two: 40 epochs and a rate of 0.001 in `compact`.
training:
  # steps: null            # null. The most batches in an epoch, for a quick trial. null: all.
  # epochs: 60             # 300. The epoch with the lowest validation loss is kept.
  # batch_size: 4          # 1. Videos in each step.
  # learning_rate: 0.003   # 0.001.
  # optimizer: adamw       # adamw. Or sgd, with a momentum of 0.9.
  # schedule: cosine       # constant. Or linear. How the learning rate changes over the epochs.
  # weight_decay: 0.01     # 0.
  # gradient_clip: 2.0     # null. The largest norm of a step's gradient.
  # augment: true          # false. Mirror, zoom and shift skeletons, or cut the ends off features.
  # min_word_count: 1      # 1. Rarer words are never said.

captions:
  beam: 3 # The width of the beam search. 1 is greedy decoding.
  candidates: 48 # A model with `consensus` searches so widely, and chooses among the results. 0: `beam` alone.
  max_words: 30
  threshold: null # The least confidence of an event. null: as chosen on the validation videos.
  needs_ball: true # A narrator says nothing about a stretch in which the ball is never seen.
  needs_rim: true # The shipped narrator says nothing about a video in which it is sure of no hoop, such as another sport.
  split: all # Which videos get captions: all, or test.
  teams: {} # The shipped narrator's names for kit colours, such as {Celtics: green, Knicks: white}.

# The long lists of dense, pdvc and the baselines.
ranking:
  top: 1000 # Events for each video, in the `ranked` target.
  videos: null # Rank only so many of the test videos. null: all.
  proposal_overlap: null # The temporal IoU above which the top 100 proposals are thinned. null: 0.8, or never with `coverage`.

evaluate:
  protocol: 2019 # ActivityNet's dense captioning scorer of 2017, 2018 or 2019.
  bootstrap: 0 # Resamples for an interval beside each score. 0: none.
  verbs: null # A file of verbs for FCE. null: the shipped list.

# The `experiments` target. All other settings hold for every system, unless its study changes them.
experiments:
  studies: null # narrative, dense, or files of your own. null: both, or dense alone with `features`.
  systems: null # Run only these rows, with the study's main system and its controls. null: all.
  seeds: 3 # How many, counted from `seed`. The splits stay the same.
  folds: null # Cross-validate over so many folds, by game. null: score the test split.
  top: null # The dense models' learned events are their top so many. null: their short lists.

overlay:
  size: 960

report:
  title: Play-by-play
  size: null # The largest of its copies of the videos. null: as they are if browsers play them, or else 960.
  sound: false # true: the copies and highlights keep the sound, with whatever is said in the stands.

simulation:
  clips: 16 # How many plays to simulate when there are no videos.
  seed: 0
