#' @rdname explain_split
#' @export
print.cartreg_candidates <- function(x, n = 20, ...) {
  print_explanation(x, n, candidate_lines, ...)
}

candidate_lines <- function(x, work, n) {
  by_class <- !is.null(work$classes)
  opening <- c(
    paste0(
      "Node ", work$node, ": ", count_of(work$rows, "row"),
      if (!is.null(work$rule)) paste(" where", work$rule)
    ),
    if (by_class) class_opening(x, work) else paragraph(loss_sentences(x, work))
  )
  if (nrow(x) == 0L) {
    return(c(opening, paragraph(verdict_sentences(x, work))))
  }
  abridged <- nrow(x) > n
  at <- seq_len(nrow(x))
  if (abridged) {
    at <- union(utils::head(best_candidates(x), n), which(x$chosen))
  }
  conditions <- lapply(work$conditions, `[`, at)
  penalty <- x[["penalty"]][at]
  losses <- cbind(x$left_loss[at], x$right_loss[at], x$loss[at], penalty)
  digits <- telling_digits(x$loss[at], 4L)
  text <- matrix(format_addends(c(losses), digits), length(at))
  children <- if (by_class) {
    class_columns(x, work, at)
  } else {
    list(c("left", text[, 1L]), "+", c("right", text[, 2L]))
  }
  most <- max(40L, getOption("width", 80L) - 30L) - 12L * !is.null(penalty)
  columns <- c(
    list(c(
      "goes left if",
      short_conditions(conditions, work$predictors, most)
    )),
    children,
    if (!is.null(penalty)) list("+", c("penalty", text[, 4L])),
    list("=", c("loss", text[, 3L]))
  )
  lines <- exercise_lines(columns, left = 1L)
  room <- getOption("width", 80L) - max(text_columns(lines))
  mark <- if (by_class && room < 11L) "  <-" else "  <- chosen"
  c(
    opening,
    "",
    if (abridged) {
      paragraph(
        count_of(nrow(x), "candidate"),
        "(see all with print(x, n = Inf)). The best of each",
        if (length(unique(x$variable)) > n) {
          paste("of the", format_count(n), "best predictors:")
        } else {
          "predictor:"
        }
      )
    },
    paste0(lines, c("", ifelse(x$chosen[at], mark, ""))),
    "",
    if (by_class) chosen_class_lines(x, work),
    if (!is.null(penalty)) {
      "A column of many labels pays a penalty for what it would gain by chance."
    },
    paragraph(verdict_sentences(x, work))
  )
}

# The row of each predictor's best candidate, best first.
best_candidates <- function(x) {
  loss <- x$loss
  tied <- which(x$chosen & loss - min(loss) <= attr(x, "work")$unsplit$slack)
  ranked <- union(tied, order(loss))
  ranked[!duplicated(x$variable[ranked])]
}

loss_name <- function(work) {
  paste0(if (work$weighted) "weighted ", criterion_of(work$settings)$label)
}

# A loss in a sentence, with enough digits to show what the best split saves.
loss_text <- function(loss, x) {
  ends <- signif(c(attr(x, "work")$unsplit$loss, min(x$loss, Inf)), 9L)
  with_commas(format_number(loss, max(4L, telling_digits(ends, 2L))))
}

loss_sentences <- function(x, work) {
  s <- work$settings
  if (has_equations(s)) {
    return(c(
      paste0("A child's loss is its ", loss_name(work)),
      "about its own equation, plus a penalty for each term."
    ))
  }
  value <- work$unsplit$value
  spread <- sqrt(work$unsplit$loss / work$rows)
  digits <- telling_digits(value + c(0, spread), 4L)
  c(
    paste0(
      "Unsplit, the ", work$value, " is ",
      with_commas(format_number(value, digits)), " and the loss (",
      loss_name(work), " about it) is ", loss_text(work$unsplit$loss, x), "."
    ),
    search_sentences(work)
  )
}

search_sentences <- function(work) {
  c(
    if (work$shrink > 0) "Splits are chosen before shrinkage.",
    if (!is.null(work$settings$monotone)) {
      "Splits that break the monotone order are left out."
    }
  )
}

verdict_sentences <- function(x, work) {
  if (!is.null(work$stopped)) {
    return(paste0("This node is a leaf: ", work$stopped, "."))
  }
  if (isTRUE(work$origin %in% names(unsearched_origins))) {
    return(cost_sentences(x, work))
  }
  loss <- x$loss[x$chosen]
  before <- work$unsplit$loss
  show <- function(value) loss_text(value, x)
  slack <- work$unsplit$slack
  if (before %in% c(0, Inf)) {
    return(
      "These losses do not fit in a double. Rescale the response to see them."
    )
  }
  if (loss - min(x$loss) > slack) {
    return(c(
      paste0("The chosen split leaves ", show(loss), ", though another leaves"),
      paste0(show(min(x$loss)), "."),
      if (work$origin == "guided") "A guided" else "An optimal",
      "search judges a split by the whole tree below it."
    ))
  }
  ties <- sum(x$loss - min(x$loss) <= slack) - 1L
  saving <- if (has_equations(work$settings)) {
    NULL
  } else if (before - loss > slack) {
    paste0(", down from ", show(before))
  } else {
    ", as much as unsplit"
  }
  c(
    paste0("The least loss is ", show(loss), saving, "."),
    if (ties > 0L) {
      c(
        paste0("It ties with ", count_of(ties, "other candidate"), "."),
        if (work$settings$search == "greedy") {
          "Ties go to the earliest predictor, then the lowest cut."
        }
      )
    }
  )
}

unsearched_origins <- c(
  hand = "set by hand",
  refit = "kept by a refit",
  rpart = "made by rpart",
  kept = "kept when a cut above it was moved"
)

# What a split that the search did not choose costs against the best one.
cost_sentences <- function(x, work) {
  origin <- unsearched_origins[[work$origin]]
  if (!any(x$chosen)) {
    return(paste0("This split was ", origin, ", and sends all these one way."))
  }
  loss <- x$loss[x$chosen]
  best <- min(x$loss[!x$chosen], Inf)
  show <- function(value) loss_text(value, x)
  c(
    paste0("This split was ", origin, ". It leaves ", show(loss), ","),
    if (loss - best > work$unsplit$slack) {
      paste0(
        "which is ", with_commas(format_number(loss - best, 4L)), " more than ",
        "the best one (", show(best), ", by ",
        x$condition[!x$chosen][which.min(x$loss[!x$chosen])], ")."
      )
    } else {
      "and no legal split leaves less."
    }
  )
}
