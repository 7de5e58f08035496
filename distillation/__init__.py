"""The stages that make the built-in weights. distillation/README.md gives their commands."""
