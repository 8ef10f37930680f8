# Judges the robot's two trips. The second starts at the first one's frame 30, and after its own frame
# 30 it is somewhere new. A view is 27 frames wide, and a revisit is right within 3.
FNR == 1 { ++trip; known[trip] = $1 }
trip == 1 && /stored/ { ++stored }
/revisits/ {
  place = $2 + (trip == 2 ? 30 : 0)
  there = $7 + ($5 < known[2] || trip == 1 ? 0 : 30)
  if (place - there <= 3 && there - place <= 3) right += trip == 2 && $2 + 0 < 30
  else ++wrong
}
END {
  printf "        %d episodes kept; %d of 30 revisits found; %d of 120 frames misplaced\n", stored, right, wrong
  exit !(stored > 0 && known[2] == stored && right >= 27 && wrong <= 12)
}
