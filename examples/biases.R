# A method for cbirlab's incomplete study in R, over the binary protocol of
# docs/protocol.md. It predicts the mean plus an offset for the user and one for
# the item. It needs the package jsonlite.

input <- file("stdin", "rb")
output <- file("/dev/stdout", "wb", raw = TRUE)

# Returns the next request with its arrays as vectors, or NULL after the last.
read_request <- function() {
  line <- readLines(input, n = 1)
  if (length(line) == 0) {
    return(NULL)
  }
  request <- jsonlite::fromJSON(line, simplifyVector = FALSE)
  for (array in request$arrays) {
    request[[array$name]] <- readBin(
      input, if (array$type == "int32") "integer" else "double",
      n = prod(unlist(array$shape)), size = if (array$type == "float64") 8 else 4, endian = "little"
    )
  }
  request
}

# Writes an answer's line, and then its values in binary if it has any.
write_answer <- function(answer, values = NULL) {
  if (!is.null(values)) {
    answer$arrays <- list(list(name = "values", type = "float64", shape = list(length(values))))
  }
  writeLines(jsonlite::toJSON(answer, auto_unbox = TRUE), output)
  writeBin(as.double(values), output, size = 8, endian = "little")
  flush(output)
}

# The mean of x in each of count groups, shrunk towards 0. Groups count from 0.
shrunk_means <- function(x, group, count, shrink) {
  group <- factor(group, levels = seq_len(count) - 1L)
  as.vector(tapply(x, group, sum, default = 0) / (table(group) + shrink))
}

fit <- function(problem, shrink) {
  average <- mean(problem$values)
  rest <- problem$values - average
  item <- shrunk_means(rest, problem$columns, problem$cells, shrink)
  user <- shrunk_means(rest - item[problem$columns + 1], problem$rows, problem$users, shrink)
  function(rows, columns) average + user[rows + 1] + item[columns + 1]
}

processor_time <- function() sum(proc.time()[c("user.self", "sys.self")])

repeat {
  request <- read_request()
  if (is.null(request)) {
    break
  }
  start <- processor_time()
  if (is.null(request[["call"]])) {
    predict <- fit(request, request$parameters$shrink)
    write_answer(list(id = request$id, seconds = processor_time() - start, functions = list("predict")))
  } else {
    values <- predict(request$rows, request$columns)
    write_answer(list(id = request$id, seconds = processor_time() - start), values)
  }
}
