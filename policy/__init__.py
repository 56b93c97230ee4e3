"""What the bot understands, decides and says."""

import sys

from policy.moved import MovedModules

sys.meta_path.insert(0, MovedModules())
