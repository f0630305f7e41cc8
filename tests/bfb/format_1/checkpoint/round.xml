<?xml version='1.0' encoding='utf-8'?>
<hepmargin kind="checkpoint" format="1">
  <json name="settings" crc32="1f80451b">{"network":"24aef4e94fc3d8da","layers":"6b86b273ff34fce1","width":"4b227777d4dd1fc6","heads":"74234e98afe7498f","refinements":"d4735e3a265e16ee","members":"d4735e3a265e16ee","prior_length":"14be4b45f18e0d8c","survey_points":"d59eced1ded07f84","initial_points":"f5ca38f748a1d6ea","pool":"1ecbaf50aae6448d","pool_points":"d59eced1ded07f84","query":"3190d261d186aeea","query_points":"4a44dc15364204a8","optimiser":"f305786381f1d8a4","learning_rate":"414369a18b9a0bb5","decay":"b5bea41b6c623f7c","weight_decay":"74234e98afe7498f","from_scratch":"fcbcf165908dd18a","batch_size":"94f8607915dff25f","steps":"f5ca38f748a1d6ea","patience":"74234e98afe7498f","rounds":"d4735e3a265e16ee","validation_points":"f5ca38f748a1d6ea","validate":"b5bea41b6c623f7c","oracle":"a08e268e4c8a5bc1","data":"4f53cda18c2baa0c","scan":"4f53cda18c2baa0c","potential":"4991f9d913504674","seed":"5feceb66ffc86f38"}</json>
  <array name="fit0" type="float32" shape="1" crc32="7d2552fc">I20MwA==</array>
  <array name="fit1" type="float32" shape="3 4" crc32="c829bbd3">f0UoPw2Px7+d1zbAmp9CPwYhhz8vPZG+cPGEPrWRWb+A/LW+GbocP0lfST8AZXo/</array>
  <array name="fit2" type="float32" shape="4" crc32="b19245b5">NIEPPmWxmD7pnYq+3fRqvg==</array>
  <array name="fit3" type="float32" shape="1" crc32="a844460b">v3YMwA==</array>
  <array name="fit4" type="float32" shape="3 4" crc32="69d931ed">rkcoPzaYx7/i0DbAQb5CPzskhz+fV5G+9bWEPlF5Wb+JQba+XdMcP5JhST9Ed3o/</array>
  <array name="fit5" type="float32" shape="4" crc32="18aa3191">5jcPPn3+mD7lUIq+i41rvg==</array>
  <array name="fit6" type="int32" shape="" crc32="a94b1efe">FAAAAA==</array>
  <array name="fit7" type="float32" shape="1 1" crc32="f288073f">zRqjvA==</array>
  <array name="fit8" type="float32" shape="1 1" crc32="4d888937">z7s5OQ==</array>
  <array name="fit9" type="float32" shape="0 0" crc32="00000000" />
  <array name="fit10" type="float32" shape="0 0" crc32="00000000" />
  <array name="fit11" type="float32" shape="0 0" crc32="00000000" />
  <array name="fit12" type="float32" shape="0 0" crc32="00000000" />
  <array name="fit13" type="float32" shape="3 4" crc32="5dbcc2dc">jT8JvLmdZLyfVy883xebPJgD6Tq+qro78dbwu/WPSDqXgR28XVH+uqlW0TrJmkE8</array>
  <array name="fit14" type="float32" shape="3 4" crc32="b7f3b135">Ne7ENBtq8zbRzU41Xy0FNgOYijRtNs80cDBEOIJ26TT29AM1mZtBNXj5iDagU9s5</array>
  <array name="fit15" type="float32" shape="3 3" crc32="0633aa0a">C4T2PEnN17s5+2k8Sc3XuzpagDuuGrS6OftpPK4atLoMuCE8</array>
  <array name="fit16" type="float32" shape="4 4" crc32="36a0da83">RSDfO42iwzsAzZy7j2M0vI2iwzsRJx48SZICvNZFPbwAzZy7SZICvOfN5TvHFQ48j2M0vNZFPbzHFQ48iyenPA==</array>
  <array name="fit17" type="float32" shape="3 3" crc32="c5bcfee4">DlnuPrXMLr6dUF6/HqwlPxYoPD9wTE8+SI0av5D/Jz9xvue+</array>
  <array name="fit18" type="float32" shape="4 4" crc32="5868fb12">gNdfPt2tUz/GOa++tjPHvj98Kz9Q5zW+lWwKP4Ag9L65bys/VyuDvnMgGb+JQ7c+wjlwPnmn7z5A/fY+7cYzPw==</array>
  <array name="fit19" type="float32" shape="4 1" crc32="529b7ef0">+UeWu49neD32tP89e/bavQ==</array>
  <array name="fit20" type="float32" shape="4 1" crc32="7def7833">dENpOAa81jrIWOM7KcypOw==</array>
  <array name="fit21" type="float32" shape="0 0" crc32="00000000" />
  <array name="fit22" type="float32" shape="0 0" crc32="00000000" />
  <array name="fit23" type="float32" shape="0 0" crc32="00000000" />
  <array name="fit24" type="float32" shape="0 0" crc32="00000000" />
  <array name="rows" type="float32" shape="24 4" crc32="3c9906b2">F5lHPxm9977of8s+AACAP0DA3Tsqj3s/zcY9PgAAgD8SWTM/pFswP3uAPj4AAIA/0Rk3P6WBC787CeA+AACAP3my2r5DX+a+scZIPwAAAAD0ywO+jlV4P8DrUr4AAAAA4I4gP7JH2L4HhSc/AACAP1SA1b0J2zU/GDEyvwAAAAB/xju/7fcsPyJvl70AAAAA8UJ2PxvFUj5w8jc+AACAP/6eJT+geta9XltBvwAAAAA7qFG/S8QLP2vkNL4AAAAA6dlxvgeBbz/pboY+AAAAAJ/mTr8NmVm+8JkMvwAAAAA3Iwi/ApBOP3Ksg74AAAAAsLC5PuDMAL4kY2w/AACAP7sTfL01oBq9+VR/vwAAAADb+f0988JtP8fbsr4AAAAAq8UwPqnudz/D2Tc+AACAPzXTUT7JV12/M+DqPgAAAABtc8I+0eMWPZChbD8AAIA/RMkpPo7tdj8iLVI+AACAP+uGQz/0TDU9lNokPwAAgD+rxTA+qe53P8PZNz4AAIA/</array>
  <array name="walkers" type="float64" shape="16 3" crc32="fea18d98">f7A04CLz6D9towUbo/fev++OSfH8b9k/gxQ3DAi4ez8AW5tP5XHvP6oDdpTZuMc/2/p9PCJr5j+WFLiEdAvmPyZTjW4P0Mc/FoGwFTrj5j/DvVesNHDhv1AT01gnAdw/39uV/dsR5D9P6z899gjbv7yNeOCg8OQ/LQhnG17I7j97HPZco1jKPzYIl/9N/sY/bUWJ/hU21z+jS9QInBnAv7cBoo9kjO0/zztKY7UYxj+pYPkj1f3uPxGK0Wk4+8Y/GpgYKpH57j9KQiD4YqixvxbUum4O584/ZWIcdlvp7j80I9S3/eDKv4YvhL8eUcM/xIuNh79f7T+H2dJ9MgvWv6SY+s/WMsk/f7A04CLz6D9towUbo/fev++OSfH8b9k/gxQ3DAi4ez8AW5tP5XHvP6oDdpTZuMc/2/p9PCJr5j+WFLiEdAvmPyZTjW4P0Mc/FoGwFTrj5j/DvVesNHDhv1AT01gnAdw/39uV/dsR5D9P6z899gjbv7yNeOCg8OQ/</array>
  <json name="step_angle" crc32="94fbc346">0.36801032924920013</json>
  <array name="validation_answers" type="bool" shape="10" crc32="d97d1c43">AAEBAAAAAAAAAQ==</array>
  <json name="history" crc32="23085179">[{"round":1,"points":24,"loss":0.6491577446460723,"f1":0.5714285714285714,"f1_change":null,"dropout_rates":[0.10022313892841339],"seconds":1.9370298180001555}]</json>
</hepmargin>