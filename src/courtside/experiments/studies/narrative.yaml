# Yu, Cheng, Ni et al., CVPR 2018: Table 2, Figure 4, and the ablations of Figure 5.
main: Full model

systems:
  LSTM-YT: {model: lstm-yt, events: Full model, baseline: {proposals: null}}
  S2VT: {model: s2vt, events: Full model, baseline: {proposals: null}}
  H-RNN: {model: h-rnn, events: Full model, baseline: {proposals: null}}
  DenseCap-event: {model: dce, baseline: {proposals: daps}}
  Full model: {model: narrator}
  Action only: {narrator: {branches: action}}
  Relation only: {narrator: {branches: relation}}
  No flow: {narrator: {flow: false}}
  No team flag: {narrator: {team_flag: false}}
  1 skeleton: {narrator: {skeletons: 1}}
  2 skeletons: {narrator: {skeletons: 2}}
  5 skeletons: {narrator: {skeletons: 5}}
  10 skeletons: {narrator: {skeletons: 10}}

columns:
  [true.CIDEr, true.Bleu_4, true.ROUGE_L, true.METEOR, true.FCE, true.FCE_change, learned.METEOR, learned.SODA_c]

sweeps:
  - setting: narrator.skeletons
    systems: [1 skeleton, 2 skeletons, Full model, 5 skeletons, 10 skeletons]
    measures: [true.METEOR, true.FCE, learned.SODA_c]

orderings:
  - measures: [true.METEOR, true.FCE]
    best_first: [Full model, Action only, DenseCap-event, Relation only, S2VT, H-RNN, LSTM-YT]
  - {measures: [true.METEOR, true.FCE], best_first: [Full model, DenseCap-event]}
  - {measures: [true.METEOR, true.FCE], best_first: [Full model, No flow]}
  - {measures: [true.METEOR, true.FCE], best_first: [Full model, No team flag]}
  - measures: [true.METEOR]
    best_first: [10 skeletons, 5 skeletons, 2 skeletons, 1 skeleton, Relation only]
  - {measures: [true.FCE_change], best_first: [Full model, LSTM-YT]}
  # These two are ours.
  - {measures: [true.METEOR, learned.SODA_c], best_first: [Full model, Blind]}
  - {measures: [true.METEOR, learned.SODA_c], best_first: [Full model, Shuffled features]}
