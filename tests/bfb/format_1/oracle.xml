<?xml version='1.0' encoding='utf-8'?>
<hepmargin kind="oracle" format="1">
  <text name="potential" crc32="731b3e6e">inert-doublet</text>
  <names name="fields" crc32="e04f060a">
    <item>re_H1_1</item>
    <item>im_H1_1</item>
    <item>re_H1_2</item>
    <item>im_H1_2</item>
    <item>re_H2_1</item>
    <item>im_H2_1</item>
    <item>re_H2_2</item>
    <item>im_H2_2</item>
  </names>
  <names name="couplings" crc32="fd7db19e">
    <item>l1</item>
    <item>l2</item>
    <item>l3</item>
    <item>l4</item>
    <item>l5</item>
  </names>
  <json name="terms" crc32="7dfbcba5">[[0,[0,0,0,0],1,2,0,1],[0,[0,0,1,1],1,1,0,1],[0,[0,0,2,2],1,1,0,1],[0,[0,0,3,3],1,1,0,1],[0,[1,1,1,1],1,2,0,1],[0,[1,1,2,2],1,1,0,1],[0,[1,1,3,3],1,1,0,1],[0,[2,2,2,2],1,2,0,1],[0,[2,2,3,3],1,1,0,1],[0,[3,3,3,3],1,2,0,1],[1,[4,4,4,4],1,2,0,1],[1,[4,4,5,5],1,1,0,1],[1,[4,4,6,6],1,1,0,1],[1,[4,4,7,7],1,1,0,1],[1,[5,5,5,5],1,2,0,1],[1,[5,5,6,6],1,1,0,1],[1,[5,5,7,7],1,1,0,1],[1,[6,6,6,6],1,2,0,1],[1,[6,6,7,7],1,1,0,1],[1,[7,7,7,7],1,2,0,1],[2,[0,0,4,4],1,1,0,1],[2,[0,0,5,5],1,1,0,1],[2,[0,0,6,6],1,1,0,1],[2,[0,0,7,7],1,1,0,1],[2,[1,1,4,4],1,1,0,1],[2,[1,1,5,5],1,1,0,1],[2,[1,1,6,6],1,1,0,1],[2,[1,1,7,7],1,1,0,1],[2,[2,2,4,4],1,1,0,1],[2,[2,2,5,5],1,1,0,1],[2,[2,2,6,6],1,1,0,1],[2,[2,2,7,7],1,1,0,1],[2,[3,3,4,4],1,1,0,1],[2,[3,3,5,5],1,1,0,1],[2,[3,3,6,6],1,1,0,1],[2,[3,3,7,7],1,1,0,1],[3,[0,0,4,4],1,1,0,1],[3,[0,0,5,5],1,1,0,1],[3,[0,2,4,6],2,1,0,1],[3,[0,2,5,7],2,1,0,1],[3,[0,3,4,7],2,1,0,1],[3,[0,3,5,6],-2,1,0,1],[3,[1,1,4,4],1,1,0,1],[3,[1,1,5,5],1,1,0,1],[3,[1,2,4,7],-2,1,0,1],[3,[1,2,5,6],2,1,0,1],[3,[1,3,4,6],2,1,0,1],[3,[1,3,5,7],2,1,0,1],[3,[2,2,6,6],1,1,0,1],[3,[2,2,7,7],1,1,0,1],[3,[3,3,6,6],1,1,0,1],[3,[3,3,7,7],1,1,0,1],[4,[0,0,4,4],1,1,0,1],[4,[0,0,5,5],-1,1,0,1],[4,[0,1,4,5],4,1,0,1],[4,[0,2,4,6],2,1,0,1],[4,[0,2,5,7],-2,1,0,1],[4,[0,3,4,7],2,1,0,1],[4,[0,3,5,6],2,1,0,1],[4,[1,1,4,4],-1,1,0,1],[4,[1,1,5,5],1,1,0,1],[4,[1,2,4,7],2,1,0,1],[4,[1,2,5,6],2,1,0,1],[4,[1,3,4,6],-2,1,0,1],[4,[1,3,5,7],2,1,0,1],[4,[2,2,6,6],1,1,0,1],[4,[2,2,7,7],-1,1,0,1],[4,[2,3,6,7],4,1,0,1],[4,[3,3,6,6],-1,1,0,1],[4,[3,3,7,7],1,1,0,1]]</json>
  <json name="settings" crc32="d509b4fb">{"seed":3,"restarts":16}</json>
  <array name="bank" type="float64" shape="12 8" crc32="4f879188">AAAAAAAA8D8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFJgL6pcneW/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA9OLITcKY5z/D4DppUb5lPiqgQJALf8m8AAAAAAAAAADC5GzhUZzlvwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAANZxyvTZw/W+ovTtoraZ5z8jgnU6nqdrvQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADwPwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABfl0z+qvOY/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAc+rld54yNL4ZXVd7757lvUpsd55vhOa/AAAAAAAAAAC3eWO6wTvtvwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAIp91tJLSFG9LZnK6QEI2j+Y4T5hJTiIPgAAAAAAAAAAyLJ+xBVx7b8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADGzJDDGRPZv9HmeaQEt+a8/7NExG9VnD0AAAAAAAAAAFvli48WBtk/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACBCw4bKPQ74GEGow2nPtPyly+fRPJle+AAAAAAAAAACpljo8EhPZPwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADVj214Xce2/XlwjHbgnUL5Q+Iu3GgjdPQAAAAAAAAAASQd7NYgi5j8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAT+tOlpXfPyKoQqMn3+C/AAAAAAAAAAAAAAAAAAAAAOGth46IiOa/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABIAsFHUWiz9/i8VwFzbgvzA23MYZ1N+/AAAAAAAAAAD1LBb1N6zavwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFG/nKJsAP69iNHxDuWLYb41pL2OqBbtPwAAAAAAAAAA</array>
</hepmargin>