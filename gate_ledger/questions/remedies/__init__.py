"""`remedies`: what should be changed, and did that work?"""
