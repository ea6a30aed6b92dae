"""A cause predictor, whatever scores for it: examples, fitting, calibration, prediction and evaluation."""
