"""What only research needs: the APS paper's study, the speed benchmarks, and the door model's training."""
