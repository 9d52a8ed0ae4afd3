# A site's occupancy grid, on the site's axes, with cells as in nav_msgs/OccupancyGrid. Empty if it has none.
int8[] cells
uint32 columns
float64 resolution
geometry_msgs/Point origin
