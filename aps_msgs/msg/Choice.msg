# One of the places that an ambiguous phrase may mean, in the site's frame.
string name
string room
float64 x
float64 y
