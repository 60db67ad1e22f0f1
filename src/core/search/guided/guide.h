// The guided search: a short model that imitates a boosted teacher.
//
// teacher.h labels the real rows and synthetic ones, distil.h fits a student to
// those labels, and leaf/page.h rounds it.
#pragma once

#include "core/loss/loss_function.h"
#include "core/search/search.h"

namespace cartreg {

SearchFactory guided_search();

// Keeps a guided tree's splits and terms, and refits its slopes and intercepts
// to the sample's rows. A term whose sign `monotone` then forbids is dropped.
// `finish_page()` must follow.
void refit_terms(Tree& tree, const Sample& sample, const Settings& settings,
                 const Workers& workers);

// The same, but the terms are chosen afresh, under a new teacher.
void choose_terms(Tree& tree, const Sample& sample, const Settings& settings,
                  const Workers& workers);

}  // namespace cartreg
