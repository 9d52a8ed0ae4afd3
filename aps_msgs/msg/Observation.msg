# What was seen from one viewpoint, in 36 views that are aligned to the world.
# View 12 * row + column looks 30 degrees * column clockwise from +y, and is pitched by
# -30, 0 or +30 degrees for row 0, 1 or 2.
uint8 VIEWS=36

string viewpoint

# Landmarks: VIEWS rows of one score from 0 to 1 for each word.
string[] words
float32[] evidence
# If true, a word that is not listed was not there. If false, the source cannot see it.
bool open_vocabulary

# Features: VIEWS rows of equal length, or none. They fit only weights trained on the same backbone.
float32[] features
string backbone

# The views that the camera covered. The others hold zeros.
bool[36] visible

# An image-text model's embeddings of the views, as aps_nav.mapping.embeddings packs them; or none.
uint8[] embeddings
