#include "classify/classification.h"
