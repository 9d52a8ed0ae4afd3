"""A made-up home with a robot in it: floor plans, a base, a laser, a camera and test directions."""
