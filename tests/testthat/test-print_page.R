# Predicts one row from printed text, knowing nothing else of the fit. The
# levels of `grade` are those of the data.
# nolint start: cyclocomp_linter.
read_page <- function(lines, row) {
  lines <- lines[-seq_len(match("", lines))]
  text <- gsub("\n(\\| )* +", " ", paste(lines, collapse = "\n"))
  flat <- gsub("\n", " ", text)
  times <- grepl(" times what applies", flat)
  amount <- function(x) {
    if (times) log(as.double(sub("^x", "", x))) else as.double(x)
  }
  first <- function(pattern, x) regmatches(x, regexec(pattern, x))[[1L]][-1L]
  place <- function(x) {
    rank <- match(x, levels(row$grade))
    if (is.na(rank)) as.double(x) else rank
  }
  value_of <- function(name) {
    if (name == "grade") as.integer(row$grade) else row[[name]]
  }
  start <- strsplit(first(" = (.*) (plus|times) what", flat)[1L], ", ")[[
    1L
  ]]
  scores <- amount(sub(".* ", "", start))
  names(scores) <- if (length(start) > 1L) sub(" .*", "", start)
  add <- function(class, x) {
    at <- if (nzchar(class)) trimws(class) else 1L
    scores[[at]] <<- scores[[at]] + x
  }
  add_term <- function(term, name, typical) {
    parts <- first("^([a-z]+ )?([-+x][0-9.e+-]+)(.*)$", term)
    x <- value_of(name)
    slope <- first("^(/| per )(\\S+) \\[(.*),(.*)\\]$", parts[3L])
    size <- if (parts[3L] == " if missing" || is.na(x)) {
      parts[3L] == " if missing" && is.na(x)
    } else if (length(slope) > 0L) {
      held <- function(x) min(max(x, place(slope[3L])), place(slope[4L]))
      per <- if (grepl("^[a-z]", slope[2L])) 1 else as.double(slope[2L])
      (held(x) - held(place(typical))) / per
    } else if (grepl("{", parts[3L], fixed = TRUE)) {
      x %in% strsplit(first("[{](.*)[}]", parts[3L]), ", ")[[1L]]
    } else {
      tests <- strsplit(sub(" if ", "", parts[3L]), " & ")[[1L]]
      all(vapply(tests, logical(1L), FUN = function(test) {
        test <- first("^(>|<=)(.*)", test)
        match.fun(test[1L])(x, place(test[2L]))
      }))
    }
    add(parts[1L], amount(parts[2L]) * size)
  }
  add_predictor <- function(text) {
    parts <- first("^(\\w+)( \\((\\S+)\\))? +(.*)$", text)
    terms <- strsplit(parts[4L], ", (?![^{]*[}])", perl = TRUE)[[1L]]
    lapply(terms, add_term, parts[1L], parts[3L])
  }
  # NA where the condition says nothing of this row.
  passes <- function(condition) {
    parts <- first("^(\\w+) (is not|is|not in|in|=|<=|>) (.*)$", condition)
    x <- row[[parts[1L]]]
    labels <- strsplit(gsub("[{}]| or missing", "", parts[3L]), ", ")[[1L]]
    if (startsWith(parts[2L], "is")) {
      is.na(x) == (parts[2L] == "is")
    } else if (is.na(x)) {
      if (endsWith(condition, " or missing")) TRUE else NA
    } else if (parts[2L] %in% c("<=", ">")) {
      match.fun(parts[2L])(x, as.double(labels))
    } else {
      xor(x %in% labels, parts[2L] == "not in")
    }
  }

  lines <- strsplit(text, "\n")[[1L]]
  shared <- grep("^(x|z|kind|grade) ", lines, value = TRUE)
  lapply(unlist(strsplit(shared, ";( |$)")), add_predictor)
  nodes <- grep("^(\\| )*\\[[0-9]+\\] ", lines, value = TRUE)
  size <- function(x) as.double(c(first("[(]n = (.*)[)]$", x), 0)[1L])
  counts <- vapply(nodes, size, 0)
  nodes <- sub(" [(]n = .*", "", nodes)
  nodes <- lapply(nodes, first, pattern = "^([| ]*)\\S+ ([^:]*): (.*)$")
  depth <- vapply(nodes, function(node) nchar(node[1L]), 0L)
  while (length(nodes) > 0L) {
    sides <- which(depth == depth[1L])
    passed <- vapply(nodes[sides], function(node) passes(node[2L]), NA)
    sizes <- tapply(counts, seq_along(counts) >= sides[2L], sum)
    side <- match(TRUE, passed, which.max(sizes))
    own <- strsplit(nodes[[sides[side]]][3L], "; ")[[1L]]
    for (intercept in strsplit(own[1L], ", ")[[1L]]) {
      parts <- first("^([a-z]+ )?(.*)$", intercept)
      add(parts[1L], amount(parts[2L]))
    }
    lapply(own[-1L], add_predictor)
    places <- seq_along(nodes)
    below <- places > sides[side] & places < c(sides, Inf)[side + 1L]
    nodes <- nodes[below]
    depth <- depth[below]
    counts <- counts[below]
  }
  limits <- amount(first("kept within \\[(\\S+), (\\S+)\\]", flat))
  scores <- pmin(pmax(scores, limits[1L]), limits[2L])
  if (grepl("log-odds of bad", flat)) {
    stats::plogis(scores)
  } else if (length(scores) > 1L) {
    proportions(exp(scores))
  } else if (times) {
    exp(scores) * row$years
  } else {
    scores
  }
}
# nolint end

expect_page_predicts <- function(fit, rows) {
  lines <- utils::capture.output(print(fit))
  read <- lapply(split(rows, seq_len(nrow(rows))), read_page, lines = lines)
  wanted <- if (inherits(fit, "cart_regressor")) {
    quiet_predict(fit, rows)
  } else {
    shares <- quiet_predict(fit, rows, type = "prob")
    if (ncol(shares) == 2L) shares[, "bad"] else t(shares)
  }
  testthat::expect_equal(unname(unlist(read)), c(wanted), tolerance = 1e-10)
}

test_that("the printed text alone gives the predictions", {
  rows <- rbind(page_rows()[c(1:20, 101:140), ], odd_page_rows()[-c(10, 12), ])
  for (link in names(page_calls)) {
    expect_page_predicts(hand_page(link), rows)
    fit <- page_fit(link)
    expect_gt(length(page_terms(fit)$node), 3L)
    expect_page_predicts(fit, rows)
  }
})

test_that("the shared terms are a table, and the nodes follow with their own", {
  lines <- capture.output(print(hand_page("identity")))
  expect_identical(
    lines[match("x (4)        +0.5/unit [2,8]", lines) + 1:6],
    c(
      "z            +0.7 if missing",
      "kind         -1 if {b, c d}",
      "grade (mid)  +0.2/level [lo,hi]",
      "",
      "[2] x <= 5: -0.5; x +0.1 if <=1 (n = 206)",
      "[3] x > 5: +0.25; z (500) -0.002/unit [100,900] (n = 194)"
    )
  )
})

test_that("numbers have few digits, as multipliers under a log link", {
  for (link in c("identity", "log", "logit")) {
    text <- unlist(page_node_text(page_fit(link), 1L))
    amounts <- matches_of("(?<=[-+x])[0-9.]+", paste(text, collapse = " "))
    expect_lte(
      max(nchar(sub("^0*", "", sub(".", "", amounts, fixed = TRUE)))),
      4L
    )
    expect_identical(startsWith(text[1L], "x"), link == "log")
  }
})

test_that("predictors run on only where that keeps the model on a page", {
  fit <- hand_page("identity")
  expect_length(grep("^kind", page_lines(fit, 1:3, 50L)), 1L)
  packed <- page_lines(fit, 1:3, 59L)
  expect_lte(length(packed), 7L)
  expect_match(
    packed,
    "z +0.7 if missing; kind -1 if",
    fixed = TRUE,
    all = FALSE
  )
})

test_that("a branch is printed with all that applies to it", {
  lines <- capture.output(print(hand_page("identity"), node = 3))
  expect_length(grep("^(x \\(4\\)|\\[3\\])", lines), 2L)
  expect_length(grep("^\\[2\\]", lines), 0L)
})

test_that("a line without noise gets its own round slope", {
  fit <- cart_regressor(1:200, 3 + 2 * (1:200), search = "guided")
  expect_output(print(fit), "+2/unit [", fixed = TRUE)
  expect_identical(page_terms(fit)$slope, 2)
})
