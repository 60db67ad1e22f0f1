// Gives a node another split, and grows its branch again.
#pragma once

#include "core/edit/place.h"
#include "core/fit/fit.h"

namespace cartreg {

// The tree with that split and a new branch below it. The request's limits and
// `cp` are those of the whole tree. Only the result's splits are true, so it is
// good for routing and refitting.
Tree regrow(const NodeSite& site, const PlacedSplit& placed, Request request,
            const Workers& workers);

}  // namespace cartreg
