# Turns a user's condition into a split of one node's rows, or refuses it.
#
# A split is a list of what a tree holds for it: `variable`, `threshold`,
# `missing_left`, `levels` and `levels_left`.

#' @param site List from `split_site()`.
#' @param condition List from `read_split()`.
#' @noRd
place_split <- function(site, condition) {
  if (is.null(condition$first)) {
    return(best_split(site, condition$variable))
  }
  j <- condition$variable
  predictor <- lapply(site$fit$predictors, `[[`, j)
  x <- site$columns[[j]][site$at]
  split <- if (is.null(condition$codes)) {
    cut_split(condition, site$columns[[j]])
  } else if (predictor$kind == "ordered") {
    rank_split(condition, x, predictor)
  } else {
    set_of_levels(condition, x)
  }
  if (parts_only_gaps(split, predictor, x)) {
    split <- cut_split(gap_test, x)
  }
  split$variable <- j
  split <- as_own(split, site, c(x, condition$codes))
  split$missing_left <- split$missing_left %||% missing_side(split, site, x)
  check_children(split, site, x)
  list_lighter(split, site, x)
}

goes_left <- function(split, x) {
  left <- if (is.na(split$threshold)) {
    x %in% split$levels == split$levels_left
  } else {
    x <= split$threshold
  }
  replace(left, is.na(x), split$missing_left %||% NA)
}

# Sums of weights that differ only by rounding are equal, as in the core.
heavier <- function(a, b) a > b * (1 + 2^-40)

best_split <- function(site, variable) {
  fit <- site$fit
  split <- core(core_best_split(
    fit$tree,
    lengths(fit$predictors$levels),
    site$data,
    site$settings,
    site$at,
    variable,
    site$within,
    default_threads()
  ))
  split %||%
    abort_split(
      "Under the fit's settings, ",
      enumerate(fit$predictors$name[variable]),
      " has no legal split at node ",
      site$node,
      ". To force one, write it out, ",
      "as in `x <= 30`."
    )
}

#' The split for a cut, for some ranks, or for a set of levels
#'
#' Its `missing_left` is `NULL` if the user left that open.
#'
#' @param condition List from `read_split()`.
#' @param x Double vector: the predictor, in the node or in all rows.
#' @noRd
cut_split <- function(condition, x) {
  cut <- condition$threshold
  if (isTRUE(condition$strict)) {
    cut <- value_below(cut, x)
  }
  split <- list(threshold = cut + 0, levels = integer(), levels_left = NA)
  split$missing_left <- if (cut == Inf) FALSE else condition$missing_first
  split
}

#' @param predictor List: that predictor.
#' @inheritParams cut_split
#' @noRd
rank_split <- function(condition, x, predictor) {
  codes <- condition$codes
  others <- setdiff(x, c(codes, NA))
  low <- all(others > max(codes, 0L))
  if (!low && any(others > min(codes))) {
    abort_split(
      enumerate(predictor$name),
      " is ordered, so a split parts its lower ",
      "levels from its higher ones. Use `<=` with a level."
    )
  }
  cut <- list(threshold = if (low) max(codes, 0) else min(codes) - 1)
  cut$missing_first <- if (!is.null(condition$missing_first)) {
    condition$missing_first == low
  }
  cut_split(cut, x)
}

#' Whether a split sends every level one way, and missing values the other
#'
#' @param split List: a split.
#' @inheritParams rank_split
#' @noRd
parts_only_gaps <- function(split, predictor, x) {
  if (is.null(split$missing_left) || !predictor$kind %in% labelled_kinds) {
    return(FALSE)
  }
  codes <- c(seq_along(predictor$levels), x[!is.na(x)])
  all(goes_left(split, codes) != split$missing_left)
}

# As in growing, the set with the node's first level goes left.
set_of_levels <- function(condition, x) {
  left <- min(x[which(x > 0)], Inf) %in% condition$codes
  split <- list(
    threshold = NA_real_,
    levels = condition$codes,
    levels_left = left
  )
  split$missing_left <- if (!is.null(condition$missing_first)) {
    condition$missing_first == left
  }
  split
}

#' The cut for `x < limit`: one step below it, in the decimals that `x` has
#'
#' @param limit Number.
#' @param x Double vector: the predictor in all rows.
#' @noRd
value_below <- function(limit, x) {
  x <- unique(x)
  for (decimals in 0:6) {
    if (all(x == round(x, decimals), na.rm = TRUE)) {
      on_step <- limit == round(limit, decimals)
      cut <- round(limit - 10^-decimals, decimals)
      if (!on_step || cut < limit) {
        return(if (on_step) cut else limit)
      }
    }
  }
  limit - max(abs(limit) * (2^-53 + 2^-105), .Machine$double.xmin)
}

#' Take what the user left open from the node's own split, if that agrees
#'
#' @param split List: a split.
#' @param site List from `split_site()`.
#' @param x Double vector: the values that it must agree on.
#' @noRd
as_own <- function(split, site, x) {
  own <- own_split(site$fit$tree, site$node)
  x <- x[!is.na(x)]
  agrees <- identical(own$variable, split$variable) &&
    identical(own$threshold == Inf, split$threshold == Inf) &&
    identical(goes_left(own, x), goes_left(split, x))
  if (agrees) {
    split[c("levels", "levels_left")] <- own[c("levels", "levels_left")]
    split$missing_left <- split$missing_left %||% own$missing_left
  }
  split
}

#' Some of a node's rows as one leaf: see `core_measure()`
#'
#' @param kept Logical vector: which of them.
#' @param site List from `split_site()`.
#' @noRd
measure_rows <- function(kept, site) {
  as.list(core(core_measure(site$data, site$settings, site$at[kept])))
}

#' Whether missing values lose less on the left, or else that side is larger
#'
#' @inheritParams as_own
#' @param x Double vector: the predictor in the node.
#' @noRd
missing_side <- function(split, site, x) {
  left <- goes_left(split, x)
  weight <- function(side) sum(site$weights[left %in% side])
  larger <- heavier(weight(TRUE), weight(FALSE))
  if (!anyNA(x) || min(weight(TRUE), weight(FALSE)) == 0) {
    return(larger)
  }
  cost <- function(side) {
    kept <- replace(left, is.na(x), side)
    children <- lapply(list(kept, !kept), measure_rows, site)
    total <- function(part) children[[1L]][[part]] + children[[2L]][[part]]
    legal <- is.null(child_fault(split, site, children))
    c(if (legal) total("loss") else Inf, total("slack"))
  }
  usual <- cost(larger)
  other <- cost(!larger)
  xor(larger, other[1L] < usual[1L] - usual[2L] - other[2L])
}

check_children <- function(split, site, x) {
  left <- goes_left(split, x)
  fault <- if (all(left) || !any(left)) {
    paste0(
      "leaves a child empty: all ", format_count(length(x)), " of its rows go ",
      "the same way"
    )
  } else {
    child_fault(split, site, lapply(list(left, !left), measure_rows, site))
  }
  if (!is.null(fault)) {
    abort_split(
      "This split of node ",
      site$node,
      " ",
      fault,
      ". See the splits that it ",
      "could take with `explain_split()`."
    )
  }
}

#' What is wrong with two children, as part of a sentence, or `NULL`
#'
#' @inheritParams as_own
#' @param children List of two results of `measure_rows()`.
#' @noRd
child_fault <- function(split, site, children) {
  fit <- site$fit
  values <- vapply(children, `[[`, 0, "value")
  direction <- monotone_directions(fit$settings$monotone, fit$predictors)
  fall <- -diff(values) * direction[split$variable]
  if (any(vapply(children, `[[`, 0, "usable") == 0)) {
    "leaves a child whose responses are all 0, and which would predict 0"
  } else if (fall > 1e-12 * max(abs(values)) && split$threshold < Inf) {
    paste0(
      "breaks `monotone`: as ", enumerate(fit$predictors$name[split$variable]),
      " rises, the prediction would go from ",
      paste(format_values(values), collapse = " to ")
    )
  }
}

#' List the levels of the smaller child, so that new ones take the larger
#'
#' @inheritParams missing_side
#' @noRd
list_lighter <- function(split, site, x) {
  if (!is.na(split$threshold) || keeps_rows(site, split)) {
    return(split)
  }
  left <- goes_left(split, x)
  larger <- heavier(sum(site$weights[left]), sum(site$weights[!left]))
  every <- seq_along(site$fit$predictors$levels[[split$variable]])
  others <- setdiff(every, split$levels)
  # Rows of a level that the fit never saw stay on the side they were counted.
  if (split$levels_left == larger && length(others) > 0L && !0 %in% x) {
    split[c("levels", "levels_left")] <- list(others, !larger)
  }
  split
}
