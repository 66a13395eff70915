#include "config/policy.h"
