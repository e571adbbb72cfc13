"""Run Julia: functions in a worker process through juliacall, scripts with the plain program."""
