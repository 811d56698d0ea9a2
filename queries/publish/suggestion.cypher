{
  rank: place + 1, score: $score[start + place], run: $run,
  mutual: $mutual[start + place], via: $via[start + place], reason: $reason[start + place]
}
