"""Settings in, frozen result out: the calls that the window and the commands share."""
