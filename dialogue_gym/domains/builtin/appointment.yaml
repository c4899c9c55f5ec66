# Agreeing on a half day within two weeks. Each dialogue draws its own calendars, so there is no table.
version: 1
name: appointment
task: schedule
max_turns: 30
slots:
  week: {constraint: true, requestable: true, values: [1, 2, 3]}
  dayofweek:
    constraint: true
    requestable: true
    values: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  dayofmonth:
    constraint: true
    requestable: true
    values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
             17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31]
  month:
    constraint: true
    requestable: true
    values: [January, February, March, April, May, June, July, August, September, October, November, December]
  time: {constraint: true, requestable: true, values: [am, pm]}
  booking: {values: [option, final]}
