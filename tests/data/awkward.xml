<!-- Names that are not Rust identifiers, and no actions. -->
<FSMtype>CLASSIC</FSMtype>
<FSMId>Awkward</FSMId>
<Fsm>
  <Callback>"senses"</Callback>
  <States>
    <State Initial="YES"><S_Name>SELF</S_Name></State>
    <State><S_Name>2nd-wind</S_Name></State>
    <State><S_Name>persecución lenta</S_Name></State>
    <State><S_Name>runAway</S_Name></State>
  </States>
  <Transitions>
    <Transition>
      <T_Origin>SELF</T_Origin><T_Destination>2nd-wind</T_Destination>
      <Events><Event><ID>type</ID></Event></Events>
    </Transition>
    <Transition>
      <T_Origin>2nd-wind</T_Origin><T_Destination>persecución lenta</T_Destination>
      <Events><Event><ID>type</ID></Event></Events>
    </Transition>
    <Transition>
      <T_Origin>persecución lenta</T_Origin><T_Destination>runAway</T_Destination>
      <Events><Event><ID>type</ID></Event></Events>
    </Transition>
  </Transitions>
</Fsm>
