# Where the stack is in its life. Instructions are accepted only when it is READY.
string WAITING="waiting"
string EXPLORING="exploring"
string ADAPTING="adapting"
string READY="ready"
string NAVIGATING="navigating"
string HALTED="halted"
string FAULT="fault"

builtin_interfaces/Time stamp
string phase
# From 0 to 1: the share of the known viewpoints observed, or of the adaptation done.
float32 progress
# The same for a person, or the cause of a fault.
string detail
# While it navigates: the step that is under way, and why the robot stands still if it does.
string activity
# The robot stands until someone says "continue": it was paused and not stopped, or its errand says to wait for that.
bool may_continue
