"""What the house looks like: simple solids with generated textures, and a ray caster for them."""
