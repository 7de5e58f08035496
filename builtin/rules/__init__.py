"""Rewords a parsed sentence by rule.

The corpora have few long paraphrases and many loose ones. Rules give exact ones for any sentence,
and the model learns from those where a change is safe.
"""
