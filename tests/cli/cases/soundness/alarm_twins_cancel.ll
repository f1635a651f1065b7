define float @twins(i1 %takes, float %x) {
  %nan = fsub float %x, 0x7FF8000000000000
  %first = select i1 %takes, float 0x7FF8000000000000, float %x
  %second = select i1 %takes, float %nan, float %x
  %difference = fsub reassoc float %first, %second
  ret float %difference
}
