"""Graph encoders and their trainer.

A kind of model is a module here with a class `Layer`, and its name in `settings.ModelKind`.
"""
