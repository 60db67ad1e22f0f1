#' @rdname explain_prediction
#' @export
print.cartreg_steps <- function(x, n = 5, ...) {
  print_explanation(x, n, prediction_step_lines, ...)
}

prediction_step_lines <- function(x, work, n) {
  if (nrow(x) == 0L) {
    return("There are no rows to explain.")
  }
  shown <- which(x$row <= n)
  blocks <- lapply(split(shown, x$row[shown]), function(at) {
    c("", one_path_lines(x[at, ], work$values[at], work))
  })
  hidden <- max(x$row) - length(blocks)
  c(
    unlist(blocks, use.names = FALSE)[-1L],
    if (hidden > 0L) {
      c(
        "",
        paste0(
          "... and ", count_of(hidden, "more row"),
          ". See all with print(x, n = Inf)."
        )
      )
    }
  )
}

one_path_lines <- function(steps, values, work) {
  last <- nrow(steps)
  # Rates may be far smaller than their product with an exposure.
  product <- !is.null(work$exposure) & seq_len(last) == last
  linked <- isTRUE(work$link != "identity")
  product <- product + (linked & seq_len(last) >= last - sum(product))
  numbers <- do.call(rbind, lapply(split(steps, product), step_numbers))
  totals <- numbers[, "total"]
  # The steps of a leaf's equation repeat its node.
  path <- !duplicated(steps$node)
  steps$condition[path] <- step_text(
    list(node = steps$node[path], value = values[path]),
    work$conditions,
    work$predictors,
    wrappable_conditions
  )
  if (!is.null(work$link)) {
    steps$condition[!path] <- gsub(", ", ",\t", steps$condition[!path])
  }
  own <- mapply(
    own_value_text,
    values,
    work$cuts[steps$node],
    match(steps$variable, work$predictors$name),
    MoreArgs = list(predictors = work$predictors)
  )
  credited <- work$credited[match(steps$variable, work$predictors$name)]
  outcome <- totals[last]
  heading <- "prediction"
  if (!is.null(steps$class)) {
    outcome <- label_text(as.character(steps$class[last]))
    traced <- label_text(as.character((steps$event %||% steps$class)[last]))
    heading <- paste0("P(", traced, ")")
  }
  if (linked) {
    scale <- c(log = "log", logit = "log-odds", softmax = "score")[[work$link]]
    heading <- paste0(scale, sub("^P|^prediction$", "", heading))
  }
  c(
    paste0(
      "Row ", steps$row[1L], " reaches leaf ", steps$node[last],
      ", which predicts ", one_line(work$response), " = ", outcome
    ),
    wrapped_lines(
      list(
        c("node", steps$node),
        c("step", steps$condition),
        c("this row", own),
        c("change", "", numbers[-1L, "change"]),
        c(heading, totals)
      ),
      2L,
      left = 2:3
    ),
    if (any(product > 0L, duplicated(credited))) {
      contribution_lines(steps$row[1L], work)
    },
    sprintf("  Observed in this leaf: %s", work$observed[steps$row[1L]])
  )
}

# A row's baseline, and then its contributions from the largest down.
contribution_lines <- function(row, work) {
  parts <- work$contributions[row, ]
  parts <- product(parts, if (is.null(work$link)) work$exposure[row])
  if (anyNA(parts)) {
    return(NULL)
  }
  last <- length(parts)
  parts <- parts[c(last, setdiff(order(-parts), c(last, which(parts == 0))))]
  numbers <- format_addends(abs(parts), telling_digits(cumsum(parts), 4L))
  signs <- ifelse(parts < 0, "-", c("", rep("+", length(parts) - 1L)))
  items <- paste0(one_line(names(parts)), " ", signs, numbers)
  text <- paste0("Contributions: ", paste(items, collapse = ",\t"))
  paste0("  ", wrap_rules(text, getOption("width", 80L) - 3L)[[1L]])
}

# The totals and changes of some steps, as text with the same decimals.
step_numbers <- function(steps) {
  numbers <- format_addends(
    c(steps$prediction, abs(steps$change)),
    telling_digits(steps$prediction, 4L)
  )
  totals <- seq_len(nrow(steps))
  change <- paste0(ifelse(steps$change < 0, "-", "+"), numbers[-totals])
  change[is.na(steps$change)] <- ifelse(anyNA(steps$prediction), "NA", "")
  cbind(total = numbers[totals], change = change)
}

# A row's value of predictor `j`, never rounded across the `cut`.
own_value_text <- function(value, cut, j, predictors) {
  if (is.na(j)) {
    return("")
  }
  predictor <- lapply(predictors, `[[`, j)
  if (is.na(value)) {
    "missing"
  } else if (predictor$kind == "number") {
    text <- format_number(value, 7L)
    crosses <- isTRUE((as.double(text) <= cut) != (value <= cut))
    if (crosses) format_exact(value) else text
  } else if (!predictor$kind %in% labelled_kinds) {
    cut_text(value, predictor)
  } else if (value == 0) {
    "an unseen level"
  } else {
    label_text(predictor$levels[value])
  }
}
