# Runs the code of as_code() in its own language.

python <- function() {
  found <- Sys.which(c("python3", "python"))
  works <- function(path) {
    nzchar(path) && system2(path, "-V", stdout = FALSE, stderr = FALSE) == 0
  }
  path <- Find(works, found)
  if (is.null(path) && !nzchar(Sys.getenv("CI"))) {
    testthat::skip("Python is missing")
  }
  path
}

# A column as Python's own objects. Every other missing number is NaN.
python_objects <- function(x) {
  number <- sprintf("float('%.17g')", as.double(if (!is_text(x)) x))
  code <- switch(
    column_kind(x, ""),
    number = number,
    logical = ifelse(x, "True", "False"),
    date = sprintf("date(1970, 1, 1) + timedelta(%s)", number),
    time = sprintf("datetime.fromtimestamp(%s, zone)", number),
    duration = sprintf("timedelta(seconds=%.17g)", as.double(x, "secs")),
    python_text(as.character(x))
  )
  replace(code, is.na(x), rep_len(c("None", "float('nan')"), sum(is.na(x))))
}

python_text <- function(x) {
  bytes <- lapply(enc2utf8(x), charToRaw)
  sprintf(
    "bytes.fromhex('%s').decode()",
    vapply(bytes, paste, "", collapse = "")
  )
}

# What some programs give for each row. `rows` is a table, or Python source.
run_python <- function(programs, rows) {
  if (is.data.frame(rows)) {
    cells <- Map(
      paste,
      python_text(names(rows)),
      ":",
      lapply(rows, python_objects)
    )
    rows <- sprintf("{%s}", do.call(paste, c(unname(cells), sep = ", ")))
  }
  folder <- withr::local_tempdir()
  files <- file.path(folder, paste0("tree", seq_along(programs), ".py"))
  Map(writeLines, programs, files)
  script <- c(
    "import json, runpy, sys",
    "from datetime import date, datetime, timedelta, timezone",
    "zone = timezone(timedelta(hours=-7))",
    "rows = [",
    paste0(rows, ","),
    "]",
    "def run(tree, row):",
    "    try:",
    "        result = tree(row)",
    "    except Exception as error:",
    "        return repr(error)",
    "    return result if result == result else None",
    "trees = [runpy.run_path(file)['predict_tree'] for file in sys.argv[1:]]",
    "print(json.dumps([[run(tree, row) for row in rows] for tree in trees]))"
  )
  main <- file.path(folder, "main.py")
  writeLines(script, main)
  output <- system2(python(), c("-I", shQuote(c(main, files))), stdout = TRUE)
  lapply(jsonlite::parse_json(output), lapply, \(x) unlist(x) %||% NA_real_)
}

# The code sees only the packages that R starts with.
r_function <- function(program) {
  env <- new.env(parent = as.environment("package:stats"))
  eval(parse(text = program, keep.source = FALSE), env)
}

run_r <- function(programs, rows) {
  before <- compiler::enableJIT(0)
  on.exit(compiler::enableJIT(before))
  rows <- lapply(seq_len(nrow(rows)), \(i) lapply(rows, take_rows, i))
  lapply(programs, \(code) suppressWarnings(lapply(rows, r_function(code))))
}

expect_code_predicts <- function(
  fits,
  rows,
  type = "response",
  languages = c("r", "python")
) {
  for (language in languages) {
    run <- if (language == "r") run_r else run_python
    results <- run(lapply(fits, as_code, language, type), rows)
    for (i in seq_along(fits)) {
      own <- if (type == "response") prediction_types(fits[[i]])[1] else type
      expected <- suppressWarnings(predict(fits[[i]], rows, type = own))
      testthat::expect_equal(
        do.call(if (type == "prob") rbind else c, results[[i]]),
        if (is.factor(expected)) as.character(expected) else expected,
        tolerance = 1e-13,
        label = paste(names(fits)[i], type, "in", language)
      )
    }
  }
}
