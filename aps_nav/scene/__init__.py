"""What words can refer to: rooms, the doors between them, and things."""
